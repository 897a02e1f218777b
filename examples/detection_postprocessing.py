"""Pick a detector's best boxes with an ONNX graph: top-k, gather and a threshold.

It needs the onnx extra. `onnx.load("model.onnx")` would do in place of the text below.
"""

import numpy as np
import onnx.parser

from acl_py.onnx import backend

model = onnx.parser.parse_model("""
<ir_version: 8, opset_import: ["": 17]>
postprocess (float[batch, 8400, 80] scores, float[batch, 8400, 4] boxes)
    => (float[batch, 100] best, int64[batch, 100] labels, float[batch, 100, 4] picked)
<int64[1] k = {100}, int64 classes = {80}, int64 none = {-1}, int64[1] last = {-1},
 float threshold = {0.5}>
{
    flat = Flatten(scores)
    best, at = TopK(flat, k)
    rows = Div(at, classes)
    label = Mod(at, classes)
    indices = Unsqueeze(rows, last)
    picked = GatherND<batch_dims = 1>(boxes, indices)
    kept = Greater(best, threshold)
    labels = Where(kept, label, none)
}
""")
postprocess = backend.prepare(model)  # every node is validated here, before any data

# A detector's output for two images: low scores everywhere, but for three objects.
rng = np.random.default_rng(0)
scores = rng.random((2, 8400, 80), np.float32) * 0.3
boxes = rng.random((2, 8400, 4), np.float32) * 640
scores[0, 17, 2], scores[0, 5000, 56], scores[1, 8399, 0] = 0.8, 0.9, 0.7

best, labels, picked = postprocess.run([scores, boxes])

for image, slot in np.argwhere(labels >= 0):
    box = picked[image, slot].round()
    print(f"image {image}: class {labels[image, slot]}, score {best[image, slot]:.2f}, box {box}")
assert labels[labels >= 0].tolist() == [56, 2, 0]
assert np.array_equal(picked[labels >= 0], boxes[[0, 0, 1], [5000, 17, 8399]])
assert np.array_equal(best, -np.sort(-scores.reshape(2, -1))[:, :100])
