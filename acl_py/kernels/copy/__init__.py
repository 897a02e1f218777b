"""Copy: move a tensor's values into another arrangement."""

from pathlib import Path
from typing import Any

import attrs
from numpy.typing import ArrayLike, NDArray

from acl_py.kernels import Job, Kernel, Plan, Program, Variant, Walk, element, entry_points
from acl_py.kernels.references import native
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Config, Operand, Rule, inferred

src, dst = map(Operand, ("src", "dst"))


@attrs.frozen
class CopyConfig(Config):
    """One call of `CopyKernel`."""

    op = "copy"
    rules = (
        Rule("copy.dst-shape", dst.shape == src.shape, why="dst needs src's shape"),
        Rule("copy.dst-dtype", dst.dtype == src.dtype, why="dst needs src's dtype"),
    )
    inferred_dst = inferred(src.shape, src.dtype)

    src: TensorInfo
    dst: TensorInfo | None = None


_COPY = Program(
    Path(__file__).with_name("copy.cl"), lambda job: element(job.config.src.dtype, bits_only=True)
)


def _plan(job: Job[Any], plan: Plan) -> None:
    walk = Walk.over(job.config.dst.region, job.config.src.region, any_order=True)
    plan.launch(
        _COPY, "copy", walk.count, plan.operand("src"), plan.operand("dst"), walk, walk.count
    )


class CopyKernel(Kernel[CopyConfig]):
    """Copies every bit of src to dst."""

    validate, configure = entry_points(CopyConfig)
    variants = (
        Variant(
            name="general", summary="A work-item for each element.", programs=(_COPY,), plan=_plan
        ),
    )

    @staticmethod
    def reference(src: ArrayLike) -> NDArray[Any]:
        return native(src).copy()
