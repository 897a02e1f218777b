"""`Explanation`: what a configured kernel will do, and why."""

import math
from collections.abc import Mapping, Sequence

import attrs

from acl_py.kernels.core.selector import Candidate
from acl_py.runtime.commands import Commands


@attrs.frozen
class LaunchInfo:
    """One kernel launch."""

    kernel: str
    global_size: tuple[int, ...]
    local_size: tuple[int, ...]
    file: str
    options: tuple[str, ...]
    source: str = attrs.field(repr=False)


@attrs.frozen(repr=False)
class Explanation:
    """The selector's choice. Print it.

    Attributes:
        op: The operator.
        device: The device's name.
        variant: The chosen variant's name.
        reasons: For every variant, why it was chosen or passed over.
        capable: The variants that can run it, any of which `with_variant` can force.
        launches: In order. There are none while a size is dynamic.
        scratch_bytes: The device memory that a run borrows.
    """

    op: str
    device: str
    variant: str
    reasons: Mapping[str, str]
    capable: tuple[str, ...]
    launches: tuple[LaunchInfo, ...]
    scratch_bytes: int

    def __str__(self) -> str:
        lines = [f"{self.op} on {self.device}: variant {self.variant!r}"]
        lines += [f"  {name}: {reason}" for name, reason in self.reasons.items()]
        for launch in self.launches:
            lines.append(
                f"launch {launch.kernel}: global {launch.global_size}, local {launch.local_size}"
            )
            lines.append(f"  {launch.file} {' '.join(launch.options)}")
        return "\n".join([*lines, f"scratch: {self.scratch_bytes:,} bytes"])

    __repr__ = __str__

    def _repr_html_(self, *more: str) -> str:
        from acl_py.display import variants

        launches = [
            variants.ShownLaunch(
                each.kernel, each.global_size, each.local_size, each.file, each.options
            )
            for each in self.launches
        ]
        choice = (self.variant, self.reasons, self.capable)
        return variants.variants(self.op, self.device, *choice, launches, self.scratch_bytes, *more)


def explain(
    op: str,
    device: str,
    candidates: Sequence[Candidate],
    chosen: Candidate,
    grounds: str,
    commands: Sequence[Commands],
) -> Explanation:
    """`grounds` is why `chosen` was, if it was not for its cost."""
    launches = [step for each in commands for step in each.steps]
    return Explanation(
        op=op,
        device=device,
        variant=chosen.variant.name,
        reasons={each.variant.name: _reason(each, chosen, grounds) for each in candidates},
        capable=tuple(each.variant.name for each in candidates if not each.objections),
        launches=tuple(
            LaunchInfo(kernel, size, group, build.path.name, build.options, build.source())
            for build, kernel, size, group, _ in launches
        ),
        scratch_bytes=sum(sum(each.scratch) for each in commands),
    )


def _reason(candidate: Candidate, chosen: Candidate, grounds: str) -> str:
    if candidate is chosen:
        return f"chosen, {grounds or 'as the cheapest that can run'}. {candidate.variant.summary}"
    if candidate.objections:
        broken = (f"{each.message} [{each.rule}: {each.got}]" for each in candidate.objections)
        return f"cannot run: {'; '.join(broken)}"
    if not candidate.suited:
        return f"can run, but is meant for a {candidate.variant.suits.upper()}"
    if grounds:
        return "can run"
    if candidate.cost == math.inf:
        return "can run, but is not expected to be faster here"
    estimates = f"{candidate.cost * 1e6:,.2f} us against {chosen.cost * 1e6:,.2f}"
    return f"can run, but is estimated to take longer: {estimates}"
