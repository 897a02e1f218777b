"""`function`: makes a public function of one that returns its last `Run`."""

import contextlib
import functools
import inspect
from collections.abc import Callable
from typing import Any, ParamSpec

from acl_py.functions._support.advice import as_arguments
from acl_py.functions._support.call import Run
from acl_py.functions._support.replay import Replay, describe
from acl_py.runtime.opencl import process
from acl_py.validate import ValidationError

P = ParamSpec("P")

_CALLS_KEPT = 128  # for each function


def function(body: Callable[P, Run]) -> Callable[P, Any]:
    """Run what `body` returns, and deliver the results.

    If a call came down to kernels on its own Tensors, and read none of them, then so does every
    call that `describe` cannot tell from it. Those go straight to the kernels.
    """
    known: dict[tuple[Any, ...], Replay] = {}
    signature = inspect.signature(body)

    @functools.wraps(body)
    def public(*arguments: P.args, **keywords: P.kwargs) -> Any:
        values = [*arguments, *keywords.values()]
        facts = describe(values, keywords.get("out"))
        if facts and (replay := known.get((*keywords, *facts))):
            return replay(values)
        before = process.accesses
        try:
            call, kernel, tensors, results = body(*arguments, **keywords)
        except ValidationError as refusal:
            refusal._restate = functools.partial(as_arguments, tuple(signature.parameters))
            raise
        did_no_more = process.accesses - before == len(call.runs)
        call.run(kernel, *tensors)
        delivered = call.deliver(*(results or tensors[-len(call.outs) :]))
        if facts and did_no_more:
            if len(known) >= _CALLS_KEPT:
                known.clear()
            with contextlib.suppress(LookupError):
                known[*keywords, *facts] = Replay(call, values, delivered)
        return delivered

    vars(public)["__signature__"] = signature.replace(return_annotation=Any)
    return public
