"""What commit be3cb15 released, and the tests that it still holds.

The data files were written by `record.py` under that commit's code, and `custom_kernel` is a copy
of its example. They stand for users' programs and files, so never edit them to make a test pass.
"""
