"""Makes the dictionaries that keywords return, whose items a suite can read as `${tool.name}`."""

import copy
from collections.abc import Mapping
from typing import Any

from robot.utils import DotDict


def dotted(value: Mapping[str, Any]) -> DotDict:
    """Returns a copy, since `DotDict` rewrites nested lists in place, and a suite may change what it is given."""
    return DotDict(copy.deepcopy(value))
