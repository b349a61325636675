"""`rfmcp fake --log`: each thing that a client sends, with what came of it, as a line of masked JSON."""

import contextlib
import os
import signal
import sys
from collections.abc import Iterator
from pathlib import Path

from ..errors import UsageError
from ..masking import json_line, secrets
from ..servers.front.received import Received
from ..servers.front.record import Observer, Record
from ..values.json_values import as_dict

_NEVER_ANSWERING_FAULTS = ("hang", "crash", "drop_connection")


class ExchangeLog(Observer):
    """Writes a line as soon as its outcome is known, which is before the client gets the answer."""

    def __init__(self, path: Path) -> None:
        self._path = path
        # A dictionary keeps them in the order in which they came.
        self._unwritten: dict[Received, None] = {}

    def on_received(self, received: Received) -> None:
        received.learn_secrets()
        for earlier in list(self._unwritten):
            if _cancels(received, earlier):
                self._write(earlier)
        self._unwritten[received] = None
        if received.is_settled:
            self._write(received)

    def on_settled(self, received: Received) -> None:
        expects_no_answer = not received.verb and not received.is_request and not received.batched_requests
        if expects_no_answer or received.fault in _NEVER_ANSWERING_FAULTS:
            self._write(received)

    def on_answered(self, received: Received) -> None:
        if received.path == "/authorize":
            # The name `code` doesn't give this secret away, and the line is out before the client uses it.
            secrets.add(str(as_dict(received.response).get("code", "")))
        self._write(received)

    def on_cut(self, received: Received) -> None:
        self._write(received)

    def write_the_rest(self) -> None:
        for received in list(self._unwritten):
            self._write(received)

    def _write(self, received: Received) -> None:
        if received not in self._unwritten:
            return
        del self._unwritten[received]
        fields = received.describe() | {"fault": received.fault}
        line = f"{json_line.masked(fields)}\n".encode()
        try:
            # It is opened for each line, since a test may delete the file while the fake runs.
            with self._path.open("ab") as file:
                file.write(line)
        except OSError as error:
            # A log with a gap would pass for proof that a client never sent something.
            print(f"rfmcp: The log can't be written, so the fake stops: {error.strerror}.", file=sys.stderr, flush=True)
            os._exit(1)


def _cancels(received: Received, earlier: Received) -> bool:
    if received.closed_request:
        return received.closed_request is earlier
    is_cancellation = received.names == ("notifications/cancelled",) and received.session == earlier.session
    return is_cancellation and earlier.is_request and earlier.message["id"] == received.params.get("requestId")


@contextlib.contextmanager
def kept(path: Path, record: Record) -> Iterator[None]:
    """Adds to the file, since a client may start a stdio fake several times. Call it on the main thread."""
    try:
        path.open("ab").close()
    except OSError as error:
        raise UsageError(f"The log '{path}' can't be written: {error.strerror}.") from None
    secrets.learn_environment()
    log = ExchangeLog(path)
    record.observers.append(log)

    def terminate(number: int, _frame: object) -> None:
        log.write_the_rest()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    earlier_handler = signal.signal(signal.SIGTERM, terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, earlier_handler)
        log.write_the_rest()
