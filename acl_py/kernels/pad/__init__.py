"""Pad: extend or crop a tensor at both ends of each axis."""

from collections.abc import Collection

from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.kernels.pad.cases import CASES
from acl_py.kernels.pad.config import PadConfig
from acl_py.kernels.pad.reference import reference
from acl_py.kernels.pad.variants import VARIANTS
from acl_py.window import Window


class PadKernel(Kernel[PadConfig]):
    """`numpy.pad`, or ONNX's Pad: src with elements added at both ends of each axis.

    Every bit is kept. A negative width removes elements, before any are added. A width may exceed
    its axis, and the pattern then repeats.

    `value` is an optional scalar that the mode "constant" adds. Without it, that adds zeros. In
    the other modes, a window cannot cut an axis that is extended.

    Attributes of `validate` and `configure`:
        before: For each axis, how many elements to add at its start.
        after: The same, at its end.
        mode: "constant", or what comes before `a b c`: "edge" gives `a a`, "reflect" `c b`,
            "symmetric" `b a` and "wrap" `b c`.
    """

    validate, configure = entry_points(PadConfig)
    reference = staticmethod(reference)
    variants = VARIANTS
    cases = CASES

    @staticmethod
    def uncut_axes(config: PadConfig) -> Collection[int]:
        widths = enumerate(zip(config.before, config.after, strict=True))
        return [axis for axis, pair in widths if max(pair) > 0 and config.mode != "constant"]

    @classmethod
    def crop(cls, config: PadConfig, window: Window) -> PadConfig:
        """What a window leaves out comes off the widths."""
        kept = [range(n)[cut] for n, cut in zip(config.dst.sizes, window.slices, strict=True)]
        before = tuple(width - part.start for width, part in zip(config.before, kept, strict=True))
        sizes = zip(kept, before, config.src.sizes, strict=True)
        after = tuple(len(part) - width - size for part, width, size in sizes)
        return config.replace(dst=config.dst.view(window.slices), before=before, after=after)
