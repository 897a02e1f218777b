"""The rule engine. Nothing here needs OpenCL.

These names are for declaring an operator of your own.
"""

from acl_py.validate.attributes import DTypeName
from acl_py.validate.config import Config, OptionalInfo
from acl_py.validate.device_rules import DeviceInfo, arithmetic_rules, device
from acl_py.validate.rules import Finding, Rule
from acl_py.validate.schema import inferred
from acl_py.validate.shapes import broadcast, broadcastable, length, product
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
    "Operand",
    "OptionalInfo",
    "Rule",
    "Status",
    "ValidationError",
    "arithmetic_rules",
    "broadcast",
    "broadcastable",
    "device",
    "dynamic_function",
    "function",
    "inferred",
    "length",
    "product",
]
