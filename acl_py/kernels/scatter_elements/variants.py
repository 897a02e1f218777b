"""ScatterElements' variants: those that keep to lines along the axis, and all of Scatter's."""

import attrs

from acl_py.kernels.plan import Plan
from acl_py.kernels.scatter import variants as scatter
from acl_py.kernels.scatter.geometry import SINGLE_ELEMENTS
from acl_py.kernels.scatter.ordered_variants import FEW_INDICES
from acl_py.kernels.scatter.rules import updates
from acl_py.kernels.scatter_elements.lines import FEW, LINES, TILES
from acl_py.kernels.scatter_elements.lowering import SPELL_OUT, ElementsJob, Lowering
from acl_py.kernels.variant import Variant, job
from acl_py.validate import function


def _has_updates(job: ElementsJob) -> bool:
    return job.config.updates.size > 0


@function
def _single_elements(job: ElementsJob) -> bool:
    if not _has_updates(job):
        return True
    lowered = Lowering(job).job.config
    return bool(lowered.updates.size * lowered.indices.sizes[-1] == lowered.indices.size)


# Scatter's rules about the shape of its indices, restated. All its others hold as they are.
_RESTATED = {
    SINGLE_ELEMENTS: attrs.evolve(SINGLE_ELEMENTS, condition=_single_elements(job)),
    FEW_INDICES: attrs.evolve(FEW_INDICES, condition=updates.size < 2**32),
}


def _through_scatter(variant: Variant) -> Variant:
    def plan(job: ElementsJob, plan: Plan) -> None:
        if _has_updates(job):
            lowering = Lowering(job)
            variant.plan(lowering.job, lowering.prepare(plan))

    def cost(job: ElementsJob) -> float:
        if not _has_updates(job):
            return float("inf")
        lowering = Lowering(job)
        return lowering.extra_seconds + variant.cost(lowering.job)

    return attrs.evolve(
        variant,
        programs=(SPELL_OUT, *variant.programs),
        rules=tuple(_RESTATED.get(rule, rule) for rule in variant.rules),
        plan=plan,
        cost=cost,
    )


VARIANTS = (FEW, TILES, LINES, *map(_through_scatter, scatter.VARIANTS))
