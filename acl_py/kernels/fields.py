"""`Fields`: a kernel argument for a C struct that holds other structs."""

from acl_py.kernels.addressing import Struct


class Fields:
    """A struct of integers and other structs."""

    def __init__(self, *fields: int | Struct) -> None:
        self._fields = fields

    def words(self, wide: bool) -> list[int]:
        return [
            word
            for field in self._fields
            for word in ([field] if isinstance(field, int) else field.words(wide))
        ]
