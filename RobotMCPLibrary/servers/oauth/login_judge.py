"""Holds a client's OAuth requests to what MCP asks of them."""

from ...protocol.breaches import Flaw, Kind
from ...values.json_values import as_dict
from ..front.core import Front
from ..front.judge import Judge
from ..front.received import Received
from ..front.record import Observer
from .resources import METADATA_PATH

_RESOURCE_FROM = "2025-06-18"


class LoginJudge(Observer):
    def __init__(self, front: Front) -> None:
        self._front = front
        self._latest_metadata_request: Received | None = None

    def on_received(self, received: Received) -> None:
        judge = self._front.judge
        if not judge:
            return
        if (received.verb, received.endpoint) == ("GET", METADATA_PATH):
            self._latest_metadata_request = received
        elif (received.verb, received.path) == ("GET", "/authorize"):
            _judge_authorization(judge, received, self._knows_resource)
        elif (received.verb, received.path) == ("POST", "/token"):
            _judge_token_request(judge, received, self._knows_resource)

    @property
    def _knows_resource(self) -> bool:
        """A client that a fault has denied the resource's metadata may log in as in 2025-03-26, with no `resource`."""
        request = self._latest_metadata_request
        return not request or request.fault in (None, "delay")


def _judge_authorization(judge: Judge, received: Received, needs_resource: bool) -> None:
    query = received.query
    if "response_type" not in query:
        return  # Something has only looked whether the page is there.
    if "code_challenge" not in query or query.get("code_challenge_method") != "S256":
        said = "asked for authorization without PKCE, which needs code_challenge and code_challenge_method=S256"
        judge.blame(received, Flaw(Kind.PKCE, said))
    if needs_resource and "resource" not in query:
        _blame_for_resource(judge, received, "authorization")


def _judge_token_request(judge: Judge, received: Received, needs_resource: bool) -> None:
    form = as_dict(received.body)
    if form.get("grant_type") == "authorization_code" and "code_verifier" not in form:
        judge.blame(received, Flaw(Kind.PKCE, "asked for a token without the code_verifier of PKCE"))
    if needs_resource and "grant_type" in form and "resource" not in form:
        _blame_for_resource(judge, received, "a token")


def _blame_for_resource(judge: Judge, received: Received, wanted: str) -> None:
    """Older revisions have no such parameter, and only after its login does a client show which one it speaks."""
    said = f"asked for {wanted} without the parameter resource, which MCP requires from {_RESOURCE_FROM}"
    flaw = Flaw(Kind.RESOURCE_PARAMETER, said)
    judge.blame(received, flaw, holds=lambda: judge.has_spoken_since(received, _RESOURCE_FROM))
