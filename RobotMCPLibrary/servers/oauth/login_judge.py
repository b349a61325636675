"""Holds a client's OAuth requests to what MCP asks of them."""

from ...protocol.breaches import Flaw, Kind
from ...values.json_values import as_dict
from ..front import http
from ..front.core import Front
from ..front.judge import Judge
from ..front.received import Received
from ..front.record import Observer

_RESOURCE_FROM = "2025-06-18"


class LoginJudge(Observer):
    def __init__(self, front: Front) -> None:
        self._front = front

    def on_received(self, received: Received) -> None:
        judge = self._front.judge
        if not judge:
            return
        if received.path == http.PATH and "access_token" in received.query:
            said = "sent its access token in the URL, but it must go in the Authorization header"
            judge.blame(received, Flaw(Kind.TOKEN_IN_URL, said))
        elif (received.verb, received.path) == ("GET", "/authorize"):
            _judge_authorization(judge, received)
        elif (received.verb, received.path) == ("POST", "/token"):
            _judge_token_request(judge, received)


def _judge_authorization(judge: Judge, received: Received) -> None:
    query = received.query
    if "response_type" not in query:
        return  # Something has only looked whether the page is there.
    if "code_challenge" not in query or query.get("code_challenge_method") != "S256":
        said = "asked for authorization without PKCE, which needs code_challenge and code_challenge_method=S256"
        judge.blame(received, Flaw(Kind.PKCE, said))
    if "resource" not in query:
        _blame_for_resource(judge, received, "authorization")


def _judge_token_request(judge: Judge, received: Received) -> None:
    form = as_dict(received.body)
    if form.get("grant_type") == "authorization_code" and "code_verifier" not in form:
        judge.blame(received, Flaw(Kind.PKCE, "asked for a token without the code_verifier of PKCE"))
    if "grant_type" in form and "resource" not in form:
        _blame_for_resource(judge, received, "a token")


def _blame_for_resource(judge: Judge, received: Received, wanted: str) -> None:
    """Older revisions have no such parameter, and only after its login does a client show which one it speaks."""
    said = f"asked for {wanted} without the parameter resource, which MCP requires from {_RESOURCE_FROM}"
    flaw = Flaw(Kind.RESOURCE_PARAMETER, said)
    judge.blame(received, flaw, holds=lambda: judge.has_spoken_since(received, _RESOURCE_FROM))
