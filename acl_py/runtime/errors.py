"""The runtime's exception."""


class DeviceError(RuntimeError):
    """No device is usable, or one failed. The message names the fix where one is known."""
