"""`Words`: a kernel argument for a C struct that needs no class of its own."""

from typing import NamedTuple

from acl_py.kernels.addressing import Axis


class Words(NamedTuple):
    """The members of a struct of `idx` words, in order."""

    values: tuple[int, ...]

    @classmethod
    def of(cls, axis: Axis) -> "Words":
        """An axis as its size, and then each operand's stride."""
        return cls((axis.size, *axis.strides))

    def words(self, wide: bool) -> tuple[int, ...]:
        return self.values
