"""Resize: nearest, linear and cubic resampling along any axes."""

from typing import Any

from acl_py.kernels.core.kernel import Kernel
from acl_py.kernels.core.signatures import entry_points
from acl_py.kernels.resize.cases import CASES
from acl_py.kernels.resize.config import ResizeConfig
from acl_py.kernels.resize.reference import reference
from acl_py.kernels.resize.sampling import ResizedPart, samplings
from acl_py.kernels.resize.variants import VARIANTS
from acl_py.window import Window


class ResizeKernel(Kernel[ResizeConfig]):
    """Resamples src along any of its axes, as ONNX's Resize does. An inferred dst has src's layout.

    Each element of dst has a coordinate x in src, which is computed exactly. For that, a scale or a
    bound of the roi is read as the nearest fraction whose denominator is at most 2**31, so that 0.1
    is a tenth. An axis that keeps its size and its coordinates is left alone.

    Nearest takes every dtype, and keeps every bit. Linear and cubic take floats, and go one axis at
    a time: those that shrink and then the others, each from the last to the first. An element is
    the sum of `weight * src[floor(x) + m]`, added for rising m with each product rounded. A tap
    outside src reads the edge. float16 is computed as float32 and rounded once.

    With t the fraction of x cut to 24 bits, or 53 for float64, a weight is a function of
    `d = abs(m - t) * s`. s is 1, or with antialiasing the scale if that is smaller. Linear has
    `1 - d` for d below 1. Cubic has `(d - 1) * (((a + 2) * d - 1) * d - 1)` there, and
    `a * (d - 1) * (d - 2) * (d - 2)` below 2. Where s is below 1, and with `exclude_outside`, the
    weights are divided by their sum.

    Attributes of `validate` and `configure`:
        mode: "nearest", "linear" or "cubic".
        sizes: The new size of each of `axes`.
        scales: In place of `sizes`. A new size is `floor(size * scale)`, whatever the roi.
        axes: By default, as many of the last axes as there are sizes or scales.
        keep_aspect_ratio_policy: With "not_larger" or "not_smaller", `sizes` is a bound, and all
            of `axes` get one scale.
        coordinate_transformation_mode: How x follows from the index in dst, by ONNX's formulas.
        roi: For "tf_crop_and_resize", the start of each of `axes` and then each end, where 0 is the
            first element and 1 the last.
        extrapolation_value: What "tf_crop_and_resize" gives where x is outside src.
        nearest_mode: How nearest rounds x.
        cubic_coeff_a: The `a` above.
        antialias: Along an axis that shrinks, widen the filter by as much.
        exclude_outside: A tap outside src has the weight 0.
    """

    validate, configure = entry_points(ResizeConfig)
    reference = staticmethod(reference)
    variants = VARIANTS
    cases = CASES

    @classmethod
    def crop(cls, config: ResizeConfig, window: Window) -> ResizeConfig:
        """A window needs src whole along the resized axes."""
        cuts = window.slices
        resized = {each.axis for each in samplings(config)} if config.dst.size else ()
        src = config.src.view(tuple(slice(None) if a in resized else c for a, c in enumerate(cuts)))
        fields: dict[str, Any] = {"src": src, "dst": config.dst.view(cuts), **config.attributes}
        corner = tuple(cut.start for cut in cuts)
        return ResizedPart(**fields, whole_shape=config.src.sizes, corner=corner)
