"""Text, HTML and SVG from plain values, for messages and notebooks.

The markup must survive a saved notebook that its reader has not trusted, in any theme. So there
is no script or style sheet, text inherits its colour, and a picture is an SVG in an `img`.
"""
