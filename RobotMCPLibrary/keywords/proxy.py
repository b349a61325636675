"""The keyword that puts a proxy before a real server."""

from pathlib import Path

from robot.api import logger

from ..client.targets import User
from ..errors import UsageError
from ..runtime import loop, sdk
from ..runtime.handles import ServerHandle
from ..runtime.settings import MAX_MESSAGE_MIB
from ..servers.proxy.handle import ProxyHandle
from .argument_types import Duration, FilePath, JsonObject, Names, Switch, Text
from .base import Keywords, as_text, keyword
from .fakes import tolerated
from .targets import CERTIFICATE_OPTIONS, build_target, certificate_options, command_line, declared_capabilities

_OPTIONS = "record port alias env cwd headers token user transport timeout strict capabilities tolerate".split()  # noqa: SIM905


class ProxyKeywords(Keywords, tag="Servers"):
    @keyword("Start MCP Proxy")
    def start_mcp_proxy(
        self,
        target: Text | ServerHandle | list[Text],
        *args: Text | list[Text],
        record: FilePath | None = None,
        port: int = 0,
        alias: str | None = None,
        env: JsonObject | None = None,
        cwd: FilePath | None = None,
        headers: JsonObject | None = None,
        token: Text | None = None,
        user: User | None = None,
        protocol: str | None = None,
        transport: str | None = None,
        timeout: Duration | None = None,
        strict: Switch | None = None,
        capabilities: Names | JsonObject | None = None,
        tolerate: Names | None = None,
        ca_file: FilePath | None = None,
        client_cert: FilePath | None = None,
        client_key: FilePath | None = None,
    ) -> ProxyHandle:
        """Starts a proxy before a real server, and returns its handle. It stops when this test or suite ends.

        Any client reaches it at `${proxy.url}`, at `${proxy.sse_url}`, or by starting `${proxy.command}` with
        `@{proxy.args}`. Messages pass unchanged, and a breach by either side fails the test. `Inject Fault`,
        `Get Fake Requests` and the other keywords that question a fake work on it. See docs/proxy.md.

        `target`, `args` and the options that aren't listed here say how to reach the server, as in
        `Connect To MCP Server`. With a credential among them, the proxy's URLs have a random key.

        | Option | Meaning |
        |---|---|
        | `record` | A file for a recording, which a fake can `replay` |
        | `port` | On 127.0.0.1. By default, a free one |
        | `alias` | The server's name in messages |
        | `strict`, `tolerate` | Which breaches only warn, of the client and of the server |
        | `timeout`, `capabilities` | For the proxy's own connection, with which it logs `user` in and asks for tools |
        | `protocol` | Only `auto`, since each client agrees on a revision with the server |

        ```robotframework
        ${proxy}=    Start MCP Proxy    python    server.py
        Connect To MCP Server    ${proxy}
        Inject Fault    ${proxy}    http_status    on=add    status=503
        Call Tool And Expect Error    HTTP 503*    add    a=2    b=3
        Call Tool    add    a=2    b=3
        Fake Tool Should Have Been Called    ${proxy}    add    a=2
        ```
        """
        if protocol not in (None, "auto"):
            raise UsageError("A proxy has no protocol of its own. Give protocol= to its client, or to its server.")
        words = command_line(args, [*_OPTIONS, *CERTIFICATE_OPTIONS])
        built = build_target(
            target, words, env=env, cwd=cwd, headers=headers, token=token, user=user, transport=transport
        )
        built.use_certificates(certificate_options(ca_file, client_cert, client_key), self.settings)
        path = None if record is None else Path(as_text(record, "record"))
        seconds = self.seconds(timeout)
        preparing = built.connection(
            alias,
            tolerate=tolerated(self.settings, strict, tolerate),
            max_bytes=self.settings[MAX_MESSAGE_MIB],
            declared=declared_capabilities(capabilities),
            seconds=None if timeout is None else seconds,
        )
        connection = loop.run(preparing)
        sdk.load()
        from ..servers.proxy import starting

        handle = starting.start(built, connection, seconds, port, path)
        logger.info(f"Started server '{handle}'.")
        return handle
