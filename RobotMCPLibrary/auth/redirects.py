"""A login without a browser, for an authorization server that asks the user nothing."""

import asyncio
import contextlib
from http.cookiejar import CookieJar

import httpx2

from ..masking import secrets
from ..masking.secrets import quote
from ..runtime import loop
from ..transports.http_client import new_client
from .login_attempt import Trip, query_of

_MAX_REDIRECTS = 20


async def follow(trip: Trip, cookies: CookieJar) -> str:
    trip.begin()
    url = trip.url
    try:
        with loop.deadlines_paused():
            async with asyncio.timeout(trip.seconds), new_client(cookies=cookies) as client:
                for _ in range(_MAX_REDIRECTS):
                    arrived = _is_redirect(url, trip)
                    async with contextlib.aclosing(await _get(client, url)) as response:
                        if arrived:
                            trip.end(url)
                            return url
                        if not response.next_request:
                            raise trip.failure(await _dead_end(response))
                        url = str(response.next_request.url)
    except TimeoutError:
        raise trip.failure(f"{quote(url.partition('?')[0])} did not answer in {trip.seconds:g} s.") from None
    except (httpx2.RequestError, httpx2.InvalidURL) as error:
        raise trip.failure(f"{quote(url.partition('?')[0])} can't be reached: {quote(str(error))}") from None
    raise trip.failure(f"{_MAX_REDIRECTS} redirects did not lead to the redirect URI.")


async def _get(client: httpx2.AsyncClient, url: str) -> httpx2.Response:
    return await client.send(client.build_request("GET", url), stream=True)


def _is_redirect(url: str, trip: Trip) -> bool:
    query = query_of(url)
    if not trip.redirect_uri:
        trip.redirect_uri = query.get("redirect_uri") if "client_id" in query else None
        return False
    secrets.add(query.get("code", ""))
    here, there = (httpx2.URL(one) for one in (url, trip.redirect_uri))
    return (here.scheme, here.netloc, here.path) == (there.scheme, there.netloc, there.path)


async def _dead_end(response: httpx2.Response) -> str:
    if response.is_success:
        return "it shows a page instead of redirecting. Give New OAuth User a login= keyword that fills it in."
    start = await anext(response.aiter_text(), "")
    return f"it answered HTTP {response.status_code}.\nBody: {quote(start.strip())}"
