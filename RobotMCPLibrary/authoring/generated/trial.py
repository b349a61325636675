"""Calls one tool with generated arguments until it fails, and then finds the smallest call that fails it."""

import contextlib
import itertools
import random
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

from ...client.connection import Connection
from ...errors import Failure, UsageError
from ...masking.secrets import quote
from ...runtime import loop, transcript
from ...runtime.event import Event
from ...schema.problems import BeyondOurLimits, FormatMismatch, Mismatch
from ...values.json_values import Json
from . import outcomes, random_values, repeating, shrinking
from .arguments import Arguments
from .outcomes import Kind, Outcome

MOST_EXAMPLES = 10_000
_SECONDS_TO_SHRINK = 10.0
_SHORTEST_HANG = 1.0  # seconds, while shrinking
# Robot cuts the middle out of a long message, but keeps this much of its end.
_LONGEST_LINE = 1000


class Untested(Failure):
    """No call got far enough to show anything. The tool may be sound."""


class NotSurvived(Failure):
    line = ""  # This repeats the call.


@dataclass
class Tally:
    seed: int
    kinds: Counter[Kind] = field(default_factory=Counter)
    warnings: list[str] = field(default_factory=list)
    has_more_edges: bool = False
    refusals: Counter[str] = field(default_factory=Counter)

    @property
    def calls(self) -> int:
        return self.kinds.total()

    def __str__(self) -> str:
        counts = ", ".join(f"{self.kinds[kind]} {kind.value}" for kind in Kind if self.kinds[kind])
        more = " Its schema has more edges, which more examples would reach." if self.has_more_edges else ""
        return f"{self.calls} {'call' if self.calls == 1 else 'calls'} with seed {self.seed}: {counts}.{more}"


def new_seed() -> int:
    # A suite may have seeded `random`.
    return random.SystemRandom().randrange(1_000_000)


def check_examples(examples: int) -> None:
    if not 1 <= examples <= MOST_EXAMPLES:
        raise UsageError(f"The number of examples must be from 1 to {MOST_EXAMPLES:,}, not {examples}.")


class Trial:
    """Run it on the keyword's thread. Of its calls, only the last of a failed run stays in the transcript."""

    def __init__(self, connection: Connection, tool: Json, seed: int, seconds: float) -> None:
        self._connection = connection
        self._tool = tool
        self._name: str = tool["name"]
        self._subject = f"tool '{quote(self._name)}'"
        self._seconds = seconds
        self._tally = Tally(seed)
        self._slowest = 0.0
        self._warnings: dict[str, Event] = {}
        self._is_stuck = False
        self._was_revived = False

    def run(self, typed: Json, examples: int) -> Tally:
        """`typed` has the arguments to hold fixed, as they are given to `Call Tool`."""
        with self._connection.explaining():
            self._connection.dispatcher.raise_if_broken(f"before {self._subject} was called")
        random_values.start()
        transcript.flush()
        try:
            self._arguments = Arguments(self._tool, typed, self._connection.revision, self._seconds)
            self._call_all(examples)
        except BeyondOurLimits as limit:
            raise Untested(
                f"A limit of ours keeps us from generating arguments for {self._subject}: {limit}."
            ) from None
        except RecursionError:
            raise Untested(f"The input schema of {self._subject} nests too deeply for us.") from None
        finally:
            for warning in self._warnings.values():
                transcript.record(warning)
        return self._tally

    def _call_all(self, examples: int) -> None:
        first_answer = ""
        latest = None
        for arguments in self._generate(examples):
            started = time.monotonic()
            outcome = self._call(arguments, self._seconds)
            self._tally.kinds[outcome.kind] += 1
            if outcome.is_fault:
                raise self._explain(arguments, outcome, latest)
            if outcome.kind is Kind.REFUSED:
                self._tally.refusals[quote(outcome.message, 400)] += 1
            self._slowest = max(self._slowest, time.monotonic() - started)
            first_answer = first_answer or outcome.message
            latest = arguments
        if latest is None:
            raise self._no_arguments()
        afterwards = self._after(self._seconds)
        if afterwards.is_fault:
            raise self._explain(latest, afterwards, None)
        self._drop_transcript()
        if not self._tally.kinds[Kind.ACCEPTED]:
            raise Untested(
                f"Nothing was tested, as {self._subject} accepted none of {self._tally}\n{first_answer}\n"
                "Hold the arguments that it needs fixed, such as an id that exists: "
                f"Tool Should Survive Generated Arguments    {quote(self._name)}    NAME=VALUE"
            )

    def _generate(self, examples: int) -> Iterator[Json]:
        edges = self._arguments.edges()
        yield from itertools.islice(edges, examples)
        left = examples - self._tally.calls
        if not left:
            self._tally.has_more_edges = next(edges, None) is not None
            return
        try:
            yield from self._arguments.random(left, self._tally.seed)
        except BeyondOurLimits as limit:
            if self._tally.calls:
                self._tally.warnings.append(f"Only edges were tried on {self._subject}, and no random values: {limit}.")
            elif not self._arguments.first_problem:
                raise

    def _no_arguments(self) -> Exception:
        problem = self._arguments.first_problem
        why = f": {problem}" if problem else ""
        if self._arguments.fixed and isinstance(problem, Mismatch | FormatMismatch):
            return UsageError(f"With the fixed arguments, we found no call that fits {self._subject}{why}.")
        return Untested(
            f"We found no arguments that fit the input schema of {self._subject} and name no real host{why}.\n"
            "Hold the argument with the strictest rules fixed."
        )

    def _call(self, arguments: Json, seconds: float) -> Outcome:
        # A server that died between two calls is not started again here, so that the next call reports it.
        if self._is_stuck:
            self._revive()
        self._drop_transcript()
        whole = self._arguments.fixed | arguments
        try:
            return self._noted(loop.run(outcomes.of_call(self._connection, self._name, whole, seconds)))
        except Failure as failure:
            raise Untested(
                f"For a reason other than its arguments, {self._subject} was not tested to the end.\n{failure}"
            ) from None

    def _noted(self, outcome: Outcome) -> Outcome:
        # A server that hangs may never serve another call, and a limit of ours may end the connection.
        is_cut_off = outcome.kind is Kind.UNJUDGED and not self._connection.is_open
        self._is_stuck = outcome.kind in (Kind.HANG, Kind.CRASH) or is_cut_off
        return outcome

    def _revive(self) -> None:
        if self._is_stuck or not self._connection.is_open:
            loop.run(self._connection.open(self._connection.open_seconds))
            self._is_stuck = False
            self._was_revived = True

    def _drop_transcript(self) -> None:
        for event in transcript.take():
            if event.kind == "warning":
                self._warnings.setdefault(event.title, event)

    def _after(self, seconds: float) -> Outcome:
        """A server may answer a call, and die of it afterwards."""
        if self._is_stuck:
            self._revive()
        return self._noted(loop.run(outcomes.of_ping(self._connection, seconds)))

    def _call_again(self, arguments: Json, seconds: float) -> Outcome:
        """Makes a call on a working server, and sees that it still works afterwards."""
        self._revive()
        outcome = self._call(arguments, seconds)
        return outcome if outcome.is_fault else self._after(seconds)

    def _explain(self, arguments: Json, outcome: Outcome, previous: Json | None) -> NotSurvived:
        number = self._tally.calls
        remark = ""
        # If the server is gone for good, `_try_to_revive` says so.
        with contextlib.suppress(Failure):
            if previous is not None and outcome.kind is Kind.CRASH and self._repeated(previous, Kind.CRASH):
                arguments = previous
                number -= 1
            smallest = self._shrunk(arguments, outcome.kind)
            again = self._repeated(smallest, outcome.kind)
            if again:
                arguments = smallest
                outcome = again
            elif smallest == arguments or not self._repeated(arguments, outcome.kind):
                remark = "It did not fail again, so it may depend on time or on earlier calls."
                if previous is not None:
                    remark += f" The call before it had: {quote(previous, 300)}"
        said = f"Call {number} of {self._subject} had valid arguments, and ended in {outcome.kind.value}."
        return self._not_survived([said, outcome.message, remark, self._try_to_revive()], arguments)

    def _repeated(self, arguments: Json, kind: Kind) -> Outcome | None:
        """Returns the outcome, if it is of that kind. A crash is tried on a fresh server, as wear may be its cause."""
        self._is_stuck = self._is_stuck or kind is Kind.CRASH
        outcome = self._call_again(arguments, self._seconds)
        return outcome if outcome.kind is kind else None

    def _shrunk(self, arguments: Json, kind: Kind) -> Json:
        # To wait out each hang would leave time for no try. The smallest call then gets the whole timeout.
        seconds = min(self._seconds, max(_SHORTEST_HANG, 5 * self._slowest))

        def still_fails(smaller: Json) -> bool:
            return self._arguments.allows(smaller) and self._call_again(smaller, seconds).kind is kind

        return shrinking.shrunk(arguments, still_fails, _SECONDS_TO_SHRINK)

    def _try_to_revive(self) -> str:
        """Returns what there is to say of it."""
        is_ours = self._connection.transport.name == "stdio"
        try:
            self._revive()
        except Failure as failure:
            with contextlib.suppress(Failure):
                loop.run(self._connection.close())
            why = "It could not be started again" if is_ours else "We can start a server again only over stdio"
            return f"The server is down, and the connection is closed. {why}: {str(failure).splitlines()[0]}"
        return "The server was started again." if self._was_revived and is_ours else ""

    def _not_survived(self, paragraphs: list[str], arguments: Json) -> NotSurvived:
        line = repeating.line(self._name, arguments, self._arguments.fixed)
        shown = f"\n    {line}" if len(line) <= _LONGEST_LINE else " see the log, as the line is long."
        repeat = f"The seed is {self._tally.seed}. To repeat the call:{shown}"
        failure = NotSurvived("\n".join(filter(None, [*paragraphs, repeat])))
        failure.line = line
        return failure
