"""A configuration as text to copy."""

import json

import acl_py
from acl_py.kernels.kernel import KERNELS
from acl_py.validate import Config


def as_python(config: Config) -> str:
    """A script that validates it."""
    kind, domains = KERNELS[config.op], config.schema().attributes
    lines, name = ["import acl_py as acl"], f"acl.{kind.__name__}"
    if getattr(acl_py, kind.__name__, None) is not kind:
        name = kind.__name__
        lines.append(f"from {kind.__module__} import {name}")
    keywords = {key: v for key, v in config.attributes.items() if v != domains[key].default}
    if config.profile is not None:
        keywords["profile"] = config.profile
    arguments = [*config.operands, *(f"{key}={value!r}" for key, value in keywords.items())]
    lines += ["", *(f"{operand} = acl.{info!r}" for operand, info in config.operands.items())]
    return "\n".join([*lines, f"status = {name}.validate({', '.join(arguments)})", "print(status)"])


def as_json(config: Config) -> str:
    """The JSON form, with a line for each key and each tensor."""
    document = config.to_dict()
    texts = {key: json.dumps(value) for key, value in document.items()}
    tensors = [f'    "{name}": {json.dumps(info)}' for name, info in document["tensors"].items()]
    texts["tensors"] = "{\n" + ",\n".join(tensors) + "\n  }"
    return "{\n" + ",\n".join(f'  "{key}": {text}' for key, text in texts.items()) + "\n}"
