"""The opt-in tuner: time a configuration's variants, and have the selector use the winner."""

from acl_py.tuning.store import TuningWarning
from acl_py.tuning.timing import Timing
from acl_py.tuning.tuner import Tuner

__all__ = ["Timing", "Tuner", "TuningWarning"]
