import contextlib

from RobotMCPLibrary.runtime import scopes, transcript
from RobotMCPLibrary.runtime.stderr import KEPT_CHARACTERS, Stderr


@contextlib.contextmanager
def scope(kind):
    scopes.stack.append(scopes.Scope(kind, kind))
    try:
        yield
    finally:
        scopes.stack.pop()


def flood(stderr):
    for _ in range(5):
        stderr.feed(b"x" * (KEPT_CHARACTERS // 4) + b"\n")


def test_a_loss_counts_only_for_the_scope_that_suffered_it(monkeypatch):
    monkeypatch.setattr(transcript, "record", lambda event: None)
    stderr = Stderr()
    with scope("suite"):
        stderr.feed(b"Started\n")
        with scope("test"):
            stderr.feed(b"Traceback\n")
            assert stderr.is_complete()
            flood(stderr)
            assert "Traceback" not in stderr.text()
            assert not stderr.is_complete()
        with scope("test"):
            stderr.feed(b"Quiet\n")
            assert stderr.is_complete()
            assert stderr.text() == "Started\nQuiet\n"
        flood(stderr)
        flood(stderr)
        with scope("test"):
            assert not stderr.is_complete()


def test_a_line_end_is_the_same_in_any_spelling_and_wherever_a_read_cuts_it(monkeypatch):
    monkeypatch.setattr(transcript, "record", lambda event: None)
    written = "é\r\n50%\rReady\r\n".encode()
    for cut in range(len(written)):
        stderr = Stderr()
        with scope("test"):
            stderr.feed(written[:cut])
            stderr.feed(written[cut:])
            assert stderr.text() == "é\n50%\nReady\n"
