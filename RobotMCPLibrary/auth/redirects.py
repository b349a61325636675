"""A login without a browser, for an authorization server that asks the user nothing."""

import asyncio
import contextlib
import ssl
from http.cookiejar import CookieJar

import httpx2

from ..masking import secrets
from ..masking.secrets import quote
from ..runtime import loop
from ..transports import tls
from ..transports.certificates import Certificates
from ..transports.http_client import new_client
from .login_attempt import LoginAttempt, StepFailure, query_of
from .route import Route

_MAX_REDIRECTS = 20


async def follow(attempt: LoginAttempt, cookies: CookieJar, certificates: Certificates, route: Route | None) -> str:
    attempt.begin()
    hooks = {"request": [route.add_headers] if route else []}
    url = attempt.url
    try:
        with loop.deadlines_paused():
            async with (
                asyncio.timeout(attempt.seconds),
                new_client(certificates, cookies=cookies, event_hooks=hooks) as client,
            ):
                for _ in range(_MAX_REDIRECTS):
                    arrived = _is_redirect(url, attempt)
                    async with contextlib.aclosing(await _get(client, url)) as response:
                        if arrived:
                            attempt.end(url)
                            return url
                        if not response.next_request:
                            raise await _dead_end(response, attempt)
                        url = str(response.next_request.url)
    except TimeoutError:
        raise attempt.failure(f"{quote(url.partition('?')[0])} did not answer in {attempt.seconds:g} s.") from None
    except (httpx2.RequestError, httpx2.InvalidURL, ssl.SSLError) as error:
        problem = tls.explain(error, url, certificates) or quote(str(error))
        raise attempt.failure(f"{quote(url.partition('?')[0])} can't be reached: {problem}") from None
    raise attempt.failure(f"{_MAX_REDIRECTS} redirects did not lead to the redirect URI.")


async def _get(client: httpx2.AsyncClient, url: str) -> httpx2.Response:
    return await client.send(client.build_request("GET", url), stream=True)


def _is_redirect(url: str, attempt: LoginAttempt) -> bool:
    query = query_of(url)
    if not attempt.redirect_uri:
        if "client_id" in query:
            attempt.redirect_uri = query.get("redirect_uri")
        return False
    secrets.add(query.get("code", ""))
    here = httpx2.URL(url)
    there = httpx2.URL(attempt.redirect_uri)
    return (here.scheme, here.netloc, here.path) == (there.scheme, there.netloc, there.path)


async def _dead_end(response: httpx2.Response, attempt: LoginAttempt) -> StepFailure:
    if response.is_success:
        return attempt.failure(
            "it shows a page instead of redirecting. Give New OAuth User a login= keyword that fills it in, "
            "or a state= from rfmcp login."
        )
    start = await anext(response.aiter_text(), "")
    return attempt.failure(f"it answered HTTP {response.status_code}.\nBody: {quote(start.strip())}", start)
