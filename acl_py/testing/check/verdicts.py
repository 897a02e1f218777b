"""The properties of a verdict, and `check_case`, which goes on to those of a run."""

from __future__ import annotations

import hashlib
from typing import TYPE_CHECKING, Any

import numpy as np

from acl_py.kernels.core.kernel import KERNELS
from acl_py.testing import signature
from acl_py.testing.case import Case, Failure
from acl_py.testing.check.guarded import as_held, has_own_addresses
from acl_py.testing.check.runs import CaseRunner
from acl_py.testing.report import FuzzReport
from acl_py.testing.signature import POOR_DEVICES, KernelType, broken
from acl_py.validate import Config, DeviceInfo, Finding, Status, ValidationError
from acl_py.validate.config import validate

if TYPE_CHECKING:
    from acl_py.runtime.device import Device


def check_case(
    case: Case, *, kernel: KernelType | None = None, device: Device | str | None = None
) -> FuzzReport:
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
    def __init__(self, kernel: KernelType, case: Case, device: Device) -> None:
        self.kernel, self.case, self.device = kernel, case, device
        self.report, self.stage = FuzzReport(), "validate"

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
            or signature.affordable(config)
            or config in self.kernel.cases.too_large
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
            runs = CaseRunner(self.kernel, case, self.device)
            if status:
                assert expected is not None
                forced = runs.accepted(arrays, expected, dynamic=bool(dynamic))
                outputs = signature.outputs(config.resolved()).values()
                outcome = "ran" if any(info.size for info in outputs) else "empty"
                outcome = "raised" if isinstance(expected, IndexError) else outcome
                if outcome == "ran":
                    self.report.variants.update(forced)
                    self.report.values.update(signature.listed_values(config.resolved()).items())
                    self.report.fingerprints.add(_fingerprint(config))
                    assert not isinstance(expected, Exception)
                    self.report.invariances.update(runs.related(arrays, expected))
            elif dynamic:
                runs.refused(status)
        self.report.outcomes[outcome] += 1

    def _verdicts(self) -> tuple[Status, Status]:
        """With neither profile nor device, and with both."""
        config = self.case.config
        entry: Any = self.kernel
        status = entry.validate(
            **config.operands, **config.attributes, profile=config.profile, device=self.device
        )
        bare = config if config.profile is None else config.replace(profile=None)
        plain = bare.validate()
        narrower = [status, *(validate(bare, each) for each in self._poor_devices())]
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

    def _poor_devices(self) -> tuple[DeviceInfo, ...]:
        """The minimal one, and the others where the operator has a rule that tells them apart."""
        ids = {rule.id for rule in self.case.config.device_rules}
        return POOR_DEVICES[: 1 if ids <= {"device.float64", "device.subnormals"} else None]

    def _hiding(self, status: Status) -> Status:
        dynamic = validate(self.case.dynamic_config, self.device.info)
        if status:
            if len(dynamic.violations) == 1:
                self.report.sole_violations.update(broken(dynamic))
            refusals = [each for each in dynamic.violations if not self._wants_sizes(each)]
            if refusals and self._cannot_infer(refusals):
                outputs = signature.outputs(status.config.resolved())
                given = self.case.dynamic_config.replace(**outputs)
                refusals = list(validate(given.replace(profile=None), self.device.info).violations)
            self.require(not refusals, "hiding-refuses", refusals)
        elif dynamic and dynamic.decided and signature.affordable(self.case.config):
            # The size of an inferred dst is not deferred: run_op is given one that exists.
            missed = broken(status) - {
                f"tensor.{n}-size" for n in signature.inferable(status.config)
            }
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
        return signature.lacks_outputs(config) and {each.rule for each in refusals} <= limits

    def _arrays(self) -> dict[str, Any]:
        infos, data = self.case.config.operands, self.case.data
        return {
            name: np.broadcast_to(np.zeros((), infos[name].dtype), infos[name].sizes)
            if data is None
            else as_held(infos[name], data[name])
            for name in signature.read_of(self.kernel, infos)
        }

    def _ask_reference(self, plain: Status, arrays: dict[str, Any]) -> signature.Answer | None:
        config = self.case.config
        if plain:
            config = config.resolved()
            expected = signature.answer(self.kernel, config, arrays)
            objects = isinstance(expected, ValueError)
            self.require(not objects, "accepts-meaningless", objects and f"reference: {expected}")
            for name, info in signature.outputs(config).items():
                self.require(
                    has_own_addresses(info), "accepts-meaningless", f"{name} overlaps itself"
                )
            return expected
        meaning = {rule.id for rule in config.schema().rules() if rule.basis != "limit"}
        if strict := broken(plain) & meaning:
            objects = isinstance(signature.answer(self.kernel, config, arrays), Exception)
            self.require(objects, "needlessly-strict", f"the reference does not share {strict}")
        return None

    def _refuses(self, config: Config, status: Status) -> None:
        try:
            self.kernel.from_config(config, device=self.device)
        except ValidationError as error:
            cited = broken(error.status)
        else:
            cited = set()
        detail = f"validate cites {broken(status)}, and configure {cited or 'accepts'}"
        self.require(cited == broken(status), "configure-agrees", detail)


def _fingerprint(config: Config) -> bytes:
    return hashlib.blake2b(repr(config).encode(), digest_size=8).digest()
