"""A user's way from the authorize URL to the client's redirect URI, with or without a browser."""

from dataclasses import dataclass
from urllib.parse import parse_qsl, urlsplit

from ..errors import Failure
from ..masking import secrets
from ..masking.secrets import quote
from ..runtime import transcript
from ..runtime.event import Event
from .secret_fields import learn_fields


def query_of(url: str) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(url).query))


def party(url: str) -> str:
    """Returns how the log names the server behind an OAuth endpoint."""
    return f"OAuth {urlsplit(url).netloc.rpartition('@')[2]}"


class StepFailure(Failure):
    """`said` has the server's own words, from a redirect or a page."""

    def __init__(self, message: str, said: str = "") -> None:
        super().__init__(message)
        self.said = said


def step_failure(step: str, user: str, url: str, problem: str, said: str = "") -> StepFailure:
    where = quote(url.partition("?")[0])
    return StepFailure(f"OAuth step '{step}' failed for user '{user}' at {where}: {problem}", said)


def refusal_in(arrival: str) -> str | None:
    """Returns why the redirect to `arrival` brings no code, if it doesn't."""
    query = query_of(arrival)
    if "error" in query:
        description = f" ({quote(query['error_description'])})" if "error_description" in query else ""
        return f"the redirect brought the error {quote(query['error'])}{description}."
    return None if "code" in query else "the redirect brought no code."


@dataclass
class LoginAttempt:
    """`seconds` is for the server to answer. Without a `redirect_uri`, a request on the way must name it."""

    user: str
    url: str
    redirect_uri: str | None
    seconds: float

    def begin(self) -> None:
        learn_fields(query_of(self.url))
        title = f"authorization: {self.user} opens {urlsplit(self.url).path}"
        self._request = Event("request", transcript.CLIENT, party(self.url), title, query_of(self.url))
        transcript.record(self._request)

    def end(self, arrival: str) -> None:
        """Raises unless the redirect to `arrival` brings a code."""
        query = query_of(arrival)
        refusal = refusal_in(arrival)
        secrets.add(query.get("code", ""))
        learn_fields(query)
        self._answer(f"redirect to {arrival.partition('?')[0]}", query, failed=bool(refusal))
        if refusal:
            said = f"{query.get('error', '')} {query.get('error_description', '')}"
            raise step_failure("authorization", self.user, self.url, refusal, said)

    def failure(self, problem: str, said: str = "") -> StepFailure:
        self._answer("no redirect", problem, failed=True)
        return step_failure("authorization", self.user, self.url, problem, said)

    def _answer(self, title: str, body: object, failed: bool) -> None:
        asked = self._request
        transcript.record(Event("response", asked.target, asked.source, title, body, failed=failed, request=asked))
