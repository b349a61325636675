"""Jev, the site's assistant: rules in place of a model, with a real budget and cache."""

import json
import re
import time
from collections.abc import Callable, Mapping
from typing import TypedDict

from RobotMCPLibrary.servers.oauth import Account

from .errors import Refused
from .store import Store

BUDGET = 100
CACHE_SECONDS = 3600
APPROVED = "approved"
_OBJECTIONS = {
    "it reaches outside the player": re.compile(r"\b(fetch|document|window|parent)\s*[.(]"),
    "it reads like an advertisement": re.compile(r"\b(buy now|free money|click here)\b", re.IGNORECASE),
}


class Answer(TypedDict):
    answer: str
    cached: bool


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.casefold()))


class Jev:
    def __init__(self, store: Store, clock: Callable[[], float] = time.monotonic) -> None:
        self._store = store
        self._clock = clock

    def choose(self, listener: Account, question: str, options: Mapping[str, str]) -> Answer:
        """Picks the first of the options whose description shares the most words with the question."""
        asked = _words(question)
        best = max(options, key=lambda name: len(asked & _words(options[name])))
        return self._bill(listener, json.dumps(["choose", question, options]), best)

    def screen(self, listener: Account, text: str) -> Answer:
        """Answers `APPROVED`, or says what is wrong with the text."""
        verdict = next((reason for reason, pattern in _OBJECTIONS.items() if pattern.search(text)), APPROVED)
        return self._bill(listener, json.dumps(["screen", text]), verdict)

    def _bill(self, listener: Account, request: str, answer: str) -> Answer:
        now = self._clock()
        cached = self._store.answer_since(request, now - CACHE_SECONDS)
        if cached is not None:
            return {"answer": cached, "cached": True}
        if self._store.spent_by(listener) >= BUDGET:
            raise Refused(f"You have used all {BUDGET} of your questions to Jev.")
        self._store.charge(listener, request, answer, now)
        return {"answer": answer, "cached": False}
