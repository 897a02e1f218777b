"""Devices, memory and programs: the only code that imports pyopencl.

`errors` and `plan` are plain data. Every other module loads OpenCL, so the layers above import
them on first use.
"""
