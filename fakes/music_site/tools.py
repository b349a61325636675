"""The two MCP servers: the hosted one acts for the listener whose token it gets, the hub for any open tab."""

import inspect
from abc import ABC, abstractmethod
from typing import Annotated, Any, Literal, cast

from mcp.server.mcpserver import Context, MCPServer
from pydantic import Field
from starlette.requests import Request

from RobotMCPLibrary.servers.oauth import Account, Grant

from .errors import Refused
from .jev import APPROVED, Jev
from .store import Row, Store
from .tabs import Tab, Tabs

Session = Annotated[str | None, Field(description="The tab's id. Not needed while only one tab is open.")]
Code = Annotated[str, Field(min_length=1, max_length=20_000, description="A song: see api_reference.")]
Line = Annotated[str, Field(min_length=1, max_length=300)]
Category = Literal["drum-machines", "samples", "synths", "user", "imported"]


class SharedTools(ABC):
    """Each public method is a tool."""

    def __init__(self, store: Store, tabs: Tabs, jev: Jev) -> None:
        self._store = store
        self._tabs = tabs
        self._jev = jev

    @abstractmethod
    def _caller(self, ctx: Context) -> Account | None: ...

    def _tab(self, ctx: Context, session: str | None) -> Tab:
        return self._tabs.find(self._caller(ctx), session)

    def _listener(self, ctx: Context, session: str | None = None) -> Account:
        listener = self._caller(ctx) or self._tab(ctx, session).listener
        if listener:
            return listener
        raise Refused("Nobody is signed in to that tab.")

    async def get_status(self, ctx: Context) -> Row:
        """Who you act for, and the tabs that you can reach."""
        caller = self._caller(ctx)
        return {"listener": caller and caller.name, "tabs": [tab.session for tab in self._tabs.reachable_by(caller)]}

    async def list_songs(self) -> Row:
        """The site's own songs, which have no author, and those that listeners have published."""
        return {"songs": self._store.songs()}

    async def get_song(self, song_id: str) -> Row:
        """A song's code, and a summary of its votes, reactions and comments."""
        return {**self._store.song(song_id), "summary": self._store.summary(song_id)}

    async def play_song(self, ctx: Context, song_id: str, session: Session = None) -> Row:
        """Play a song in a tab: a site song in the page, a listener's song in the sandbox."""
        return {"playing_in": await self._tab(ctx, session).call("playSong", id=song_id)}

    async def play_code(self, ctx: Context, code: Code, title: Line = "Untitled", session: Session = None) -> Row:
        """Play code in a tab's sandbox."""
        return {"playing_in": await self._tab(ctx, session).call("playCode", title=title, code=code)}

    async def stop(self, ctx: Context, session: Session = None) -> str:
        """Stop what a tab is playing."""
        await self._tab(ctx, session).call("stop")
        return "Stopped."

    async def set_settings(
        self, ctx: Context, panel: Literal["console", "sounds", "account"], session: Session = None
    ) -> Row:
        """Change a tab's settings. `panel` is the side panel to show."""
        await self._tab(ctx, session).call("showPanel", panel=panel)
        return {"panel": panel}

    async def list_sounds(
        self,
        ctx: Context,
        category: Category | None = None,
        limit: Annotated[int, Field(ge=1, le=100)] = 50,
        cursor: Annotated[str | None, Field(pattern=r"^[0-9]{1,6}$", description="A page's next_cursor.")] = None,
        session: Session = None,
    ) -> Row:
        """One page of the sounds that a tab can play, those imported there included."""
        sounds = await self._tab(ctx, session).call("listSounds", category=category)
        start = int(cursor or 0)
        end = start + limit
        return {"sounds": sounds[start:end], "total": len(sounds), "next_cursor": str(end) if sounds[end:] else None}

    async def api_reference(self, ctx: Context, name: str | None = None, session: Session = None) -> Row:
        """The functions that a song can call, or the one that is named."""
        functions: list[Row] = await self._tab(ctx, session).call("reference")
        found = [function for function in functions if name in (None, function["name"])]
        if found:
            return {"functions": found}
        raise Refused(f"There is no function '{name}'. There are: {', '.join(f['name'] for f in functions)}.")

    async def get_logs(self, ctx: Context, session: Session = None) -> Row:
        """The lines in a tab's console panel."""
        return {"lines": await self._tab(ctx, session).call("logs")}

    async def ask_jev_sound(self, ctx: Context, question: Line, category: Category, session: Session = None) -> Row:
        """Jev picks a sound of a category, or a bank of the drum machines. A new question is charged."""
        tab = self._tab(ctx, session)
        sounds = await tab.call("listSounds", category=category)
        if not sounds:
            raise Refused(f"The tab has no sounds under '{category}'.")
        options = {sound.get("bank", sound["name"]): sound["about"] for sound in sounds}
        return dict(await tab.call("askJev", question=question, options=options))

    async def ask_jev_song(self, ctx: Context, question: Line, session: Session = None) -> Row:
        """Jev picks a song, and the tab plays it. A new question is charged."""
        tab = self._tab(ctx, session)
        options = {song["id"]: f"{song['title']} {song['about']}" for song in self._store.songs()}
        pick = await tab.call("askJev", question=question, options=options)
        title = self._store.song(pick["answer"])["title"]
        return {**pick, "title": title, "playing_in": await tab.call("playSong", id=pick["answer"])}

    async def react(self, ctx: Context, reaction: Literal["love", "fire", "sleepy"], session: Session = None) -> Row:
        """React to the published song that a tab is playing."""
        listener = self._listener(ctx, session)
        song_id = await self._tab(ctx, session).call("react", reaction=reaction)
        self._store.add_feedback(song_id, listener, "reaction", reaction)
        return self._store.summary(song_id)

    async def vote(self, ctx: Context, song_id: str, session: Session = None) -> Row:
        """Vote for a song. A listener's vote counts once."""
        self._store.add_feedback(song_id, self._listener(ctx, session), "vote")
        return self._store.summary(song_id)

    async def comment(self, ctx: Context, song_id: str, text: Line, session: Session = None) -> Row:
        """Comment on a song."""
        self._store.add_feedback(song_id, self._listener(ctx, session), "comment", text)
        return self._store.summary(song_id)


class HostedTools(SharedTools):
    def _caller(self, ctx: Context) -> Account:
        grant: Grant = cast(Request, ctx.request_context.request).auth
        return grant.account

    async def publish_song(self, ctx: Context, title: Line, code: Code, about: Line = "a listener's song") -> Row:
        """Publish a song for all to hear, if Jev approves of it. The screening is charged."""
        listener = self._listener(ctx)
        verdict = self._jev.screen(listener, f"{title}\n{about}\n{code}")["answer"]
        if verdict != APPROVED:
            raise Refused(f"Jev turned the song down: {verdict}.")
        return self._store.add_song(title, about, code, listener, verdict)

    async def delete_song(self, ctx: Context, song_id: str) -> str:
        """Delete a song of yours, with its votes, reactions and comments."""
        self._store.delete_song(song_id, self._listener(ctx))
        return "Deleted."

    async def my_content(self, ctx: Context) -> Row:
        """Your songs and comments."""
        return self._store.content_of(self._listener(ctx))


class HubTools(SharedTools):
    def _caller(self, ctx: Context) -> None:
        return None

    async def reload_tab(self, ctx: Context, session: Session = None) -> str:
        """Reload a tab, to pick up a change to the site's code."""
        await self._tab(ctx, session).call("reload")
        return "Reloading."


def mcp_server(name: str, tools: SharedTools) -> MCPServer[Any]:
    server: MCPServer[Any] = MCPServer(name, version="1.0", log_level="WARNING")
    for tool_name, method in inspect.getmembers(tools, inspect.ismethod):
        if not tool_name.startswith("_"):
            server.add_tool(method)
    return server
