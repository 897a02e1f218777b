"""Many kernel calls as one program: fused, laid out, placed in one arena and recorded.

No pass changes a bit of any result. Only `running` needs a device.
"""
