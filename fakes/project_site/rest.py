"""The site's REST API: `python -m fakes.project_site.rest --port 8000`, with the token to accept in TWAPI_TOKEN."""

import argparse
import base64
import hmac
import os
from collections.abc import Callable

import uvicorn
from pydantic import ValidationError, validate_call
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from .store import Json, Store

MAX_BODY_BYTES = 2**20


def create_app(store: Store, token: str) -> Starlette:
    def route(method: str, path: str, action: Callable[..., Json]) -> Route:
        checked = validate_call(config={"strict": True})(action)

        async def answer(request: Request) -> Response:
            if not hmac.compare_digest(_presented_token(request), token.encode()):
                challenge = {"WWW-Authenticate": 'Bearer, Basic realm="project site"'}
                raise HTTPException(401, "The token is missing or wrong.", challenge)
            body = await _json_object(request) if method in ("POST", "PATCH") else {}
            try:
                with store.db:  # This is one transaction, so a refused request changes nothing.
                    return JSONResponse(checked(**{**body, **request.path_params}))
            except ValidationError as error:
                raise HTTPException(422, "; ".join(f"{e['loc'][0]}: {e['msg']}" for e in error.errors())) from None
            except OverflowError:
                raise HTTPException(404, "No id is that large.") from None

        return Route(path, answer, methods=[method])

    a_type = "/types/{type_id:int}"
    routes = [
        Route("/", lambda _: JSONResponse({"site": "project site"})),
        route("GET", "/projects/{project_id:int}/types", store.list_types),
        route("POST", "/projects/{project_id:int}/types", store.create_type),
        route("GET", a_type, store.get_type),
        route("DELETE", a_type, store.delete_type),
        route("GET", a_type + "/fields", store.list_fields),
        route("POST", a_type + "/fields", store.create_field),
        route("DELETE", a_type + "/fields/{field_id:int}", store.delete_field),
        route("GET", a_type + "/records", store.list_records),
        route("POST", a_type + "/records", store.create_record),
        route("POST", a_type + "/records/delete", store.delete_records),
        route("GET", a_type + "/records/{record_id:int}", store.get_record),
        route("PATCH", a_type + "/records/{record_id:int}", store.update_record),
    ]
    return Starlette(routes=routes, max_body_size=MAX_BODY_BYTES)


def _presented_token(request: Request) -> bytes:
    """Returns the bearer token, or the password of basic auth."""
    scheme, _, credentials = request.headers.get("Authorization", "").partition(" ")
    if scheme.lower() == "basic":
        try:
            return base64.b64decode(credentials).partition(b":")[2]
        except ValueError:
            return b""
    return credentials.encode() if scheme.lower() == "bearer" else b""


async def _json_object(request: Request) -> Json:
    try:
        body = await request.json()
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise HTTPException(400, "The body must be a JSON object.")
    return body


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=8000)
    parser.add_argument("--database", default=":memory:", help="an SQLite file; by default nothing is kept")
    options = parser.parse_args()
    token = os.environ.get("TWAPI_TOKEN")
    if not token:
        parser.error("set TWAPI_TOKEN to the token that the site should accept")
    app = create_app(Store(options.database), token)
    uvicorn.run(app, host="127.0.0.1", port=options.port, access_log=False, timeout_graceful_shutdown=1)


if __name__ == "__main__":
    main()
