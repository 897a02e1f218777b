"""The explorer of a whole ONNX model. Nothing else in the explorer needs onnx or anywidget."""
