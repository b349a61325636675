"""Serves what the page calls: songs, sounds, Jev, the account, and the live link."""

from typing import Annotated

from pydantic import BaseModel, Field, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket

from RobotMCPLibrary.servers.oauth import Account, AuthorizationServer

from . import sounds
from .errors import Refused
from .jev import BUDGET, Jev
from .store import Store
from .tabs import Tabs

MAX_QUESTION_BYTES = 2**20


class Question(BaseModel):
    question: str
    options: Annotated[dict[str, str], Field(min_length=1)]


class Api:
    def __init__(self, store: Store, tabs: Tabs, jev: Jev, oauth: AuthorizationServer) -> None:
        self._store = store
        self._tabs = tabs
        self._jev = jev
        self._oauth = oauth
        self.routes: list[BaseRoute] = [
            Route("/login", self._login),
            Route("/api/songs", self._songs),
            Route("/api/songs/{id}", self._song),
            Route("/api/sounds", self._sounds),
            Route("/samples/{name}.wav", self._sample),
            Route("/jev", self._ask_jev, methods=["POST"], max_body_size=MAX_QUESTION_BYTES),
            Route("/api/account", self._account),
            Route("/api/account/apps/{id}", self._disconnect, methods=["DELETE"]),
            WebSocketRoute("/link", self._link),
        ]

    def _listener(self, request: Request) -> Account:
        listener = self._oauth.account_of(request)
        if listener:
            return listener
        raise HTTPException(401, "Sign in first.")

    async def _login(self, request: Request) -> Response:
        return RedirectResponse("/") if self._oauth.account_of(request) else self._oauth.sign_in_page()

    async def _songs(self, request: Request) -> Response:
        return JSONResponse(self._store.songs())

    async def _song(self, request: Request) -> Response:
        return JSONResponse(self._store.song(request.path_params["id"]))

    async def _sounds(self, request: Request) -> Response:
        return JSONResponse(sounds.CATALOGUE)

    async def _sample(self, request: Request) -> Response:
        name = request.path_params["name"]
        try:
            return Response(sounds.sample(name), media_type="audio/wav")
        except KeyError:
            raise HTTPException(404, f"There is no sample '{name}'.") from None

    async def _ask_jev(self, request: Request) -> Response:
        listener = self._listener(request)
        try:
            asked = Question.model_validate_json(await request.body())
        except ValidationError:
            raise Refused("Jev needs a question, and at least one option with its description.") from None
        return JSONResponse(self._jev.choose(listener, asked.question, asked.options))

    async def _account(self, request: Request) -> Response:
        listener = self._listener(request)
        apps = [{"id": grant.id, "name": grant.client.name} for grant in self._oauth.grants.of(listener)]
        spent = self._store.spent_by(listener)
        return JSONResponse({"name": listener.name, "budget": BUDGET, "spent": spent, "apps": apps})

    async def _disconnect(self, request: Request) -> Response:
        for grant in self._oauth.grants.of(self._listener(request)):
            if grant.id == request.path_params["id"]:
                self._oauth.grants.revoke(grant)
                return Response(status_code=204)
        raise HTTPException(404, "You have no such app.")

    async def _link(self, socket: WebSocket) -> None:
        await self._tabs.serve(socket, socket.query_params.get("session", ""), self._oauth.account_of(socket))
