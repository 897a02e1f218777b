"""A configuration as text to copy."""

import json

import acl_py
from acl_py.kernels.core.kernel import KERNELS
from acl_py.validate import Config


def as_python(config: Config) -> str:
    """A script that validates it."""
    kind, domains = KERNELS[config.op], config.schema().attributes
    lines, name = ["import acl_py as acl"], f"acl.{kind.__name__}"
    if getattr(acl_py, kind.__name__, None) is not kind:
        name = kind.__name__
        lines.append(f"from {kind.__module__} import {name}")
    keywords = {
        key: value if type(value) is tuple else config.to_dict()["attrs"][key]
        for key, value in config.attributes.items()
        if value != domains[key].default or isinstance(value, float)
    }
    if config.profile is not None:
        keywords["profile"] = config.profile
    places = zip(config.operands, config.schema().operands, strict=False)
    arguments = [name if name == usual else f"{name}={name}" for name, usual in places]
    arguments += [f"{key}={value!r}" for key, value in keywords.items()]
    lines += ["", *(f"{operand} = acl.{info!r}" for operand, info in config.operands.items())]
    return "\n".join([*lines, f"status = {name}.validate({', '.join(arguments)})", "print(status)"])


def as_json(config: Config) -> str:
    """The JSON form, with a line for each key and each tensor."""
    document = config.to_dict()
    texts = {key: json.dumps(value) for key, value in document.items()}
    tensors = [f'    "{name}": {json.dumps(info)}' for name, info in document["tensors"].items()]
    texts["tensors"] = "{\n" + ",\n".join(tensors) + "\n  }"
    return "{\n" + ",\n".join(f'  "{key}": {text}' for key, text in texts.items()) + "\n}"
