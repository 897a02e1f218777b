"""The properties of a verdict, and `check_case`, which goes on to those of a run."""

from __future__ import annotations

import hashlib
from typing import TYPE_CHECKING, Any

import numpy as np

from acl_py.kernels.kernel import KERNELS
from acl_py.testing import oracle
from acl_py.testing.case import Case, Failure
from acl_py.testing.guarded import as_held, has_own_addresses
from acl_py.testing.oracle import Kind
from acl_py.testing.report import Report
from acl_py.testing.running import Runs, broken
from acl_py.validate import Config, DeviceInfo, Finding, Status, ValidationError
from acl_py.validate.config import validate

if TYPE_CHECKING:
    from acl_py.runtime.device import Device

# Real devices seldom break a device rule.
_MEAGRE = DeviceInfo(
    name="meagre",
    driver="none",
    kind="other",
    compute_units=1,
    max_buffer=2**12,
    global_memory=2**14,
    local_memory=0,
    max_group=1,
    float64=False,
    subnormals=False,
    atomics64=False,
)


def check_case(
    case: Case, *, kernel: Kind | None = None, device: Device | str | None = None
) -> Report:
    """Check every property of one case, and raise `Failure` at the first that does not hold.

    Args:
        kernel: The class to check. By default, the one that the configuration's `op` names.
    """
    from acl_py.runtime.device import as_device

    checker = _Checker(kernel or KERNELS[case.config.op], case, as_device(device))
    try:
        checker.check()
    except Failure:
        raise
    except Exception as error:
        raise Failure.of(error, checker.stage, case) from error
    return checker.report


class _Checker:
    def __init__(self, kind: Kind, case: Case, device: Device) -> None:
        self.kind, self.case, self.device = kind, case, device
        self.report, self.stage = Report(), "validate"

    def require(self, holds: object, property: str, detail: object) -> None:
        if not holds:
            raise Failure(property, str(detail), self.case)

    def check(self) -> None:
        case, config = self.case, self.case.config
        plain, status = self._verdicts()
        dynamic = self._hiding(status) if case.hidden else None

        self.stage = "reference"
        affordable = (
            case.data is not None
            or oracle.affordable(config)
            or config in self.kind.cases.too_large
        )
        arrays = self._arrays() if affordable else {}
        expected = self._ask_reference(plain, arrays) if affordable else None

        self.stage = "configure"
        outcome = "accepted" if status else "refused"
        if not status:
            self._refuses(config, status)
        if dynamic is not None and not dynamic:
            self._refuses(dynamic.config, dynamic)
        if case.data is not None and affordable:
            self.stage = "run"
            runs = Runs(self.kind, case, self.device)
            if status:
                assert expected is not None
                forced = runs.accepted(arrays, expected, dynamic=bool(dynamic))
                outcome = "ran" if np.size(expected) else "empty"  # type: ignore[arg-type]
                outcome = "raised" if isinstance(expected, IndexError) else outcome
                if outcome == "ran":
                    self.report.variants.update(forced)
                    self.report.fingerprints.add(_fingerprint(config))
            elif dynamic:
                runs.refused(status)
        self.report.outcomes[outcome] += 1

    def _verdicts(self) -> tuple[Status, Status]:
        """With neither profile nor device, and with both."""
        config = self.case.config
        entry: Any = self.kind
        status = entry.validate(
            **config.operands, **config.attributes, profile=config.profile, device=self.device
        )
        bare = config if config.profile is None else config.replace(profile=None)
        plain = bare.validate()
        narrower = [status, validate(bare, _MEAGRE)]
        if config.profile is None:
            narrower += [config.replace(profile=name).validate() for name in config.profiles]
        sole = set()
        for each in (plain, *narrower):
            self.require(each.decided, "static-is-decided", each.deferred)
            lost = broken(plain) - broken(each)
            self.require(not lost, "only-narrows", lost and f"{each.config.profile} lifts {lost}")
            if len(each.violations) == 1:
                sole |= broken(each)
        self.report.sole_violations.update(sole)
        return plain, status

    def _hiding(self, status: Status) -> Status:
        dynamic = validate(self.case.dynamic_config, self.device.info)
        if status:
            if len(dynamic.violations) == 1:
                self.report.sole_violations.update(broken(dynamic))
            refusals = [each for each in dynamic.violations if not self._wants_sizes(each)]
            if refusals and self._cannot_infer(refusals):
                given = self.case.dynamic_config.replace(
                    dst=status.config.resolved().operands["dst"]
                )
                refusals = list(validate(given.replace(profile=None), self.device.info).violations)
            self.require(not refusals, "hiding-refuses", refusals)
        elif dynamic and dynamic.decided and oracle.affordable(self.case.config):
            # The size of an inferred dst is not deferred: run_op is given one that exists.
            missed = broken(status) - {"tensor.dst-size"}
            self.require(not missed, "hiding-decides", f"{missed} is neither broken nor deferred")
        return dynamic

    def _wants_sizes(self, finding: Finding) -> bool:
        """Whether this is a profile's rule against dynamic sizes."""
        return finding.rule.startswith(f"{self.case.config.profile}.") and (
            "dynamic" in finding.needs or "static" in finding.rule
        )

    def _cannot_infer(self, refusals: list[Finding]) -> bool:
        """Whether stated limits ask for a dst, as when a hidden size would decide its rank."""
        config = self.case.config
        limits = {rule.id for rule in config.schema().rules() if rule.basis == "limit"}
        return "dst" not in config.operands and {each.rule for each in refusals} <= limits

    def _arrays(self) -> dict[str, Any]:
        infos, data = self.case.config.operands, self.case.data
        return {
            name: np.broadcast_to(np.zeros((), infos[name].dtype), infos[name].sizes)
            if data is None
            else as_held(infos[name], data[name])
            for name in oracle.operands_read(self.kind)
        }

    def _ask_reference(self, plain: Status, arrays: dict[str, Any]) -> oracle.Answer | None:
        config = self.case.config
        if plain:
            config = config.resolved()
            expected = oracle.answer(self.kind, config, arrays)
            objects = isinstance(expected, ValueError)
            self.require(not objects, "accepts-meaningless", objects and f"reference: {expected}")
            dst = config.operands["dst"]
            self.require(has_own_addresses(dst), "accepts-meaningless", "dst overlaps itself")
            return expected
        meaning = {rule.id for rule in config.schema().rules() if rule.basis != "limit"}
        if strict := broken(plain) & meaning:
            objects = isinstance(oracle.answer(self.kind, config, arrays), Exception)
            self.require(objects, "needlessly-strict", f"the reference does not share {strict}")
        return None

    def _refuses(self, config: Config, status: Status) -> None:
        try:
            self.kind.from_config(config, device=self.device)
        except ValidationError as error:
            cited = broken(error.status)
        else:
            cited = set()
        detail = f"validate cites {broken(status)}, and configure {cited or 'accepts'}"
        self.require(cited == broken(status), "configure-agrees", detail)


def _fingerprint(config: Config) -> bytes:
    return hashlib.blake2b(repr(config).encode(), digest_size=8).digest()
