"""The time that an assertion may spend on a value, whose size and content a server chose."""

import time

from ..errors import Failure

_LEAST_SECONDS = 0.05


class TimeLimit:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._ends = time.monotonic() + seconds

    def seconds_left(self) -> float:
        """Returns a little even when the time is up, so that a wait's last quick look isn't blamed for that."""
        return max(_LEAST_SECONDS, self._ends - time.monotonic())

    def check(self, work: str) -> None:
        """Raises if the time is up. `work` starts the message, such as: The path $..id."""
        if time.monotonic() > self._ends:
            raise self.exceeded(work)

    def exceeded(self, work: str) -> Failure:
        return Failure(f"{work} gave no answer within the timeout of {self._seconds:g} s. Write a simpler one.")
