"""A fake as a keyword starts it, and an outside client of it, inside one test's scope."""

import contextlib
import re
from types import SimpleNamespace

from RobotMCPLibrary.runtime import scopes, transcript
from RobotMCPLibrary.servers.fake import config, starting
from RobotMCPLibrary.servers.oauth import fake as oauth_fake
from RobotMCPLibrary.servers.oauth.options import Options

from .outside_client import OverHttp, OverStdio


@contextlib.contextmanager
def scene(kind, tolerated=(), protocol=None, access=None, **oauth_options):
    """Afterwards, `problems` is the text with which the test would fail, and `ids` are the breaches in it."""
    scopes.stack.append(scopes.Scope("test", "test"))
    transcript.take()
    here = SimpleNamespace()
    try:
        fake = config.build({}, protocol=protocol, access=access)
        if kind == "oauth":
            here.fake = oauth_fake.start(fake, Options(oauth_options), tolerated=tolerated)
        else:
            here.fake = getattr(starting, f"over_{kind}")(fake, tolerated=tolerated)
        here.client = OverStdio(here.fake) if kind == "stdio" else OverHttp(here.fake)
        with contextlib.closing(here.client):
            yield here
    finally:
        here.problems = "\n".join(scopes.current().unwind())
        here.ids = ",".join(re.findall(r"Breach: ([\w,-]+)", here.problems))
        here.events = transcript.take()
        scopes.stack.pop()
