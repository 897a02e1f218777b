"""What operators share that take the sum, product or maximum of each row of a tensor.

A row is all the elements that differ only along some axes, in row-major order of those.
"""
