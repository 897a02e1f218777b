"""The rule engine. Nothing here needs OpenCL.

These names are for declaring an operator of your own.
"""

from acl_py.validate.attributes import DTypeName
from acl_py.validate.config import Config
from acl_py.validate.device_rules import DeviceInfo, arithmetic_rules, device
from acl_py.validate.roles import (
    InPlace,
    MayAlias,
    MayBeConstant,
    OptionalInfo,
    OptionalInput,
    Output,
)
from acl_py.validate.rules import Finding, Rule
from acl_py.validate.schema import inferred
from acl_py.validate.shapes import (
    broadcast,
    broadcastable,
    ceildiv,
    elementwise,
    length,
    product,
    sliding_size,
)
from acl_py.validate.status import Status, ValidationError
from acl_py.validate.terms import UNKNOWN, Attribute, Every, Operand, dynamic_function, function

__all__ = [
    "UNKNOWN",
    "Attribute",
    "Config",
    "DTypeName",
    "DeviceInfo",
    "Every",
    "Finding",
    "InPlace",
    "MayAlias",
    "MayBeConstant",
    "Operand",
    "OptionalInfo",
    "OptionalInput",
    "Output",
    "Rule",
    "Status",
    "ValidationError",
    "arithmetic_rules",
    "broadcast",
    "broadcastable",
    "ceildiv",
    "device",
    "dynamic_function",
    "elementwise",
    "function",
    "inferred",
    "length",
    "product",
    "sliding_size",
]
