"""Which nodes the smaller profiles can judge, and the call that a library would make for one."""

from typing import Any

from acl_py.tensor_info import TensorInfo
from acl_py.validate import Config

# The operators that each library runs as the same kernel as we do. Reshape stands for a channel
# shuffle. ACL has a table of its own, in `mapping`.
SAME_KERNEL = {
    "cldnn": ("GatherElements", "Reshape"),
    "ge": ("Greater",),
    "openvino": ("Reshape",),
}
_REFUSE_BOOLS = ("comparison", "scatter", "shuffle_channels")  # under the profile acl


def library_call(config: Config, profile: str) -> Config:
    """Our call as the library would make it. Views are how we run a graph, so it has none."""
    # A model's bools are U8 to ACL, which is exact unless they are added.
    as_bytes = profile == "acl" and config.op in _REFUSE_BOOLS
    bool_as = "uint8" if as_bytes and config.attributes.get("reduction") != "add" else "bool"
    changes: dict[str, Any] = {
        name: TensorInfo(info.shape, bool_as if info.dtype == "bool" else info.dtype)
        for name, info in config.operands.items()
    }
    if config.inferred_dst is not None:
        changes["dst"] = None
    if config.attributes.get("bounds") == "raise":  # a stray index has no result to get wrong
        changes |= {"bounds": "skip", "wrap_negative": False}
    return config.replace(**changes, profile=profile)
