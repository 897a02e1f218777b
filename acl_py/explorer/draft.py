"""What an operator's fields hold, finished or not. It needs no widgets."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from typing import Any

import attrs

from acl_py.explorer import texts
from acl_py.kernels.core.kernel import KERNELS
from acl_py.tensor_info import TensorInfo
from acl_py.validate import Config
from acl_py.validate.roles import Role

ABSENT = "absent"  # in place of a dtype, for an optional input that is left out


class Unfinished(ValueError):
    """`faults` has a message for each field that cannot be read."""

    def __init__(self, faults: Mapping[str, str]) -> None:
        super().__init__("; ".join(f"{name}: {fault}" for name, fault in faults.items()))
        self.faults = faults


@attrs.frozen
class Draft:
    """The text of each field. The verdicts and the Map both read one, and so agree.

    A `Config` would not do: it takes strides of "6, 1" for no strides at all, and would then move
    them when a size changed.

    Attributes:
        fields: By name, as in "dst.shape" or "reduction".
        infer: Whether the outputs are left out. Their fields keep what was typed meanwhile.
    """

    op: str
    fields: Mapping[str, str]
    infer: bool

    @classmethod
    def of(cls, config: Config) -> Draft:
        fields: dict[str, str] = {}
        for name, role in config.schema().roles.items():
            fields |= spelt(name, config.operands.get(name, TensorInfo((), "float32")))
            if role is Role.OPTIONAL_INPUT and name not in config.operands:
                fields[f"{name}.dtype"] = ABSENT
        for name, domain in config.schema().attributes.items():
            fields[name] = texts.written_attribute(domain, getattr(config, name))
        return cls(config.op, fields, not config.schema().inferred.keys() <= config.operands.keys())

    def read(self) -> Config:
        """The configuration, with no profile. Raises Unfinished."""
        kind = KERNELS[self.op].config_type
        schema, values, faults = kind.schema(), dict[str, Any](), {}
        for name in schema.operands:
            if (self.infer and name in schema.inferred) or self.fields[f"{name}.dtype"] == ABSENT:
                continue
            try:
                typed = {key: self.fields[f"{name}.{key}"] for key in texts.ARGUMENTS}
                values[name] = texts.read_tensor(typed)
            except texts.FieldError as error:
                faults[f"{name}.{error.argument}"] = str(error)
        for name, domain in schema.attributes.items():
            try:
                values[name] = texts.read_attribute(domain, self.fields[name])
            except ValueError as error:
                faults[name] = str(error)
        if faults:
            raise Unfinished(faults)
        return kind(**values)

    def edited(self, fields: Mapping[str, str]) -> Draft:
        return attrs.evolve(self, fields={**self.fields, **fields})

    def inferred(self) -> dict[str, str]:
        """The outputs' fields as they follow from the rest, or none if they do not."""
        with contextlib.suppress(Unfinished):
            config = attrs.evolve(self, infer=True).read().resolved()
            names = config.schema().inferred.keys() & config.operands.keys()
            return {k: text for n in names for k, text in spelt(n, config.operands[n]).items()}
        return {}

    def inferring(self, infer: bool) -> Draft:
        """An output given again has the inferred shape and dtype, and its own arrangement."""
        taken = {} if infer else self.inferred()
        wanted = []
        for name in KERNELS[self.op].config_type.schema().inferred:
            is_arranged = self.fields[f"{name}.layout"] or self.fields[f"{name}.strides"]
            wanted += [f"{name}.shape", f"{name}.dtype", *[f"{name}.layout"] * (not is_arranged)]
        edited = self.edited({name: taken[name] for name in wanted if name in taken})
        return attrs.evolve(edited, infer=infer)

    def changed_to(self, config: Config) -> Draft:
        """A draft of `config`, in which the fields that need not change are as they were typed."""
        old, new = Draft.of(self.read()).fields, Draft.of(config).fields
        changes = {name: text for name, text in new.items() if text != old[name]}
        for name in {name.partition(".")[0] for name in changes} & {*config.operands}:
            if self.fields[f"{name}.strides"]:  # they may have been read as padding or a layout
                changes |= spelt(name, config.operands[name])
        return self.edited(changes)


@attrs.define
class Sheet:
    """All that the user has set for one operator.

    Attributes:
        complete: The last draft that could be read.
        axes: The Map's two parameters, once it has been opened.
    """

    draft: Draft
    complete: Draft
    profile: str | None
    axes: tuple[str, ...] = ()

    @classmethod
    def of(cls, config: Config) -> Sheet:
        draft = Draft.of(config)
        return cls(draft, draft, None if config.profile is None else str(config.profile))

    @property
    def config(self) -> Config:
        return self.complete.read().replace(profile=self.profile)


def spelt(operand: str, info: TensorInfo) -> dict[str, str]:
    """An operand's fields, by their full names."""
    return {f"{operand}.{argument}": text for argument, text in texts.written(info).items()}
