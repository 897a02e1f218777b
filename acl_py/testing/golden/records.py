"""`GoldenCase`: a line of the `digests.jsonl` in an operator's package."""

import hashlib
import inspect
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import attrs
import numpy as np

from acl_py.kernels.common.exact import one_nan
from acl_py.kernels.core.cases import Arrays
from acl_py.kernels.core.kernel import KERNELS
from acl_py.testing import signature
from acl_py.testing.golden.values import golden_values
from acl_py.testing.signature import KernelType
from acl_py.validate import Config


@attrs.frozen
class GoldenCase:
    """A configuration, and digests of what its reference gave when it was recorded.

    Attributes:
        config: With its outputs filled in.
        constraints: By operand, those of `golden_values`.
        digests: By style of values.
    """

    config: Config
    constraints: Mapping[str, Mapping[str, Any]]
    digests: Mapping[str, str] = attrs.field(factory=dict)

    @property
    def kernel(self) -> KernelType:
        return KERNELS[self.config.op]

    def arrays(self, style: str) -> Arrays:
        infos = signature.read_of(self.kernel, self.config.operands)
        return {
            name: golden_values(info, place, style, self.constraints.get(name, {}))
            for place, (name, info) in enumerate(infos.items())
        }

    def digest(self, outputs: signature.Answer | Arrays) -> str | None:
        """Of the outputs' bits, in order and row-major. None for a reference's objection."""
        if isinstance(outputs, Exception):
            return None
        is_exact, total = self.kernel.cases.keeps_nan_bits(self.config), hashlib.sha256()
        with np.errstate(invalid="ignore"):
            for each in outputs.values():
                total.update((each if is_exact else one_nan(each)).tobytes())
        return total.hexdigest()[:16]

    def answer(self, style: str) -> signature.Answer:
        """What the reference gives today."""
        return signature.answer(self.kernel, self.config, self.arrays(style))

    def to_line(self) -> str:
        fields = attrs.asdict(self, recurse=False) | {"config": self.config.to_dict()}
        return json.dumps(fields, separators=(",", ":")) + "\n"


def shipped_operators() -> dict[str, KernelType]:
    """Those of acl_py itself, whatever else has been imported."""
    return {op: kernel for op, kernel in KERNELS.items() if kernel._is_ours()}


def digests_file(kernel: KernelType) -> Path:
    """The operators of one package share it."""
    return Path(inspect.getfile(kernel)).with_name("digests.jsonl")


def golden_cases(kernel: KernelType) -> list[GoldenCase]:
    """In the order of the file. Raises ValueError if that is damaged."""
    path, found = digests_file(kernel), []
    for number, line in enumerate(path.read_bytes().splitlines() if path.exists() else (), 1):
        try:
            fields = json.loads(line)
            if fields["config"]["op"] == kernel.config_type.op:
                config = Config.from_dict(fields["config"])
                found.append(GoldenCase(config, fields["constraints"], fields["digests"]))
        except (KeyError, TypeError, ValueError) as error:
            raise ValueError(f"{path}, line {number}, is not a golden case: {error}") from None
    return found
