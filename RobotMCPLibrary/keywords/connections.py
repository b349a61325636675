"""Keywords that open, switch and close connections."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..client import registry
from ..client.targets import Target, User
from ..protocol.breaches import parse_tolerated
from ..runtime import loop
from ..runtime.handles import ServerHandle
from ..runtime.settings import MAX_MESSAGE_MIB, PROTOCOL, STRICT, TOLERATE, parse_protocol, timeout_override
from ..values.booleans import parse_boolean
from .argument_types import Duration, FilePath, JsonObject, Names, Switch, Text
from .base import Keywords, keyword, parsed
from .dotted import dotted
from .targets import CERTIFICATE_OPTIONS, build_target, certificate_options, command_line, declared_capabilities

_OPTIONS = "alias env cwd headers token user protocol transport timeout strict capabilities tolerate".split()  # noqa: SIM905


class ConnectionKeywords(Keywords, tag="Connections"):
    @keyword("Connect To MCP Server")
    def connect_to_mcp_server(
        self,
        target: Text | ServerHandle | list[Text],
        *args: Text | list[Text],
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
    ) -> str:
        """Connects, makes the connection current and returns its alias. It closes when this test or suite ends.

        `target` is a command with each of its `args` in a cell of its own, a URL, or what a `Start ...` keyword
        returned.

        | Option | Meaning |
        |---|---|
        | `alias` | A name for `Switch MCP Connection` and for messages. By default, a number |
        | `env`, `cwd` | For a command. It gets `env` and a few basics such as `PATH`, as from an MCP host |
        | `headers`, `token` | For a URL: a dictionary, or a bearer token |
        | `user` | A `New OAuth User`. For a command such as `mcp-remote`, they log in at the authorize URL that it writes on stderr |
        | `protocol` | `auto`, or the revision that the server must speak |
        | `transport` | `stdio`, `http` or `sse`. By default a URL is tried as `http`, then as `sse` |
        | `timeout` | For each request on this connection, unless `Set MCP Timeout` says otherwise |
        | `strict` | `False` turns all breaches of the protocol into warnings |
        | `capabilities` | What the client declares: some of `sampling,elicitation,roots,tasks,apps`, or the protocol's own JSON. By default, only what the test has already queued an answer or set roots for |
        | `tolerate` | The ids of the breaches that only warn, such as `null-field,undeclared-log`. A breach's message gives its id |
        | `ca_file` | For a URL: a file with private CAs to trust besides the system's, also in the user's login. By default `RFMCP_CA_FILE` |
        | `client_cert`, `client_key` | The files of a client certificate and, unless that holds it too, of its key. By default `RFMCP_CLIENT_CERT` and `RFMCP_CLIENT_KEY` |

        ```robotframework
        Connect To MCP Server    python    server.py    env={"SHOP_MODE": "test"}
        ${fake}=    Start Fake HTTP Server
        Connect To MCP Server    ${fake.url}    token=example-token    protocol=2025-06-18
        ```
        """  # noqa: E501
        words = command_line(args, [*_OPTIONS, *CERTIFICATE_OPTIONS])
        built = build_target(
            target, words, env=env, cwd=cwd, headers=headers, token=token, user=user, transport=transport
        )
        built.use_certificates(certificate_options(ca_file, client_cert, client_key), self.settings)
        return self._connect(built, alias, alias, protocol, timeout, strict, capabilities, tolerate)

    @keyword("Connect To MCP Server From Config")
    def connect_to_mcp_server_from_config(
        self,
        path: Path,
        name: str,
        *,
        alias: str | None = None,
        token: Text | None = None,
        user: User | None = None,
        protocol: str | None = None,
        timeout: Duration | None = None,
        strict: Switch | None = None,
        capabilities: Names | JsonObject | None = None,
        tolerate: Names | None = None,
        ca_file: FilePath | None = None,
        client_cert: FilePath | None = None,
        client_key: FilePath | None = None,
    ) -> str:
        """Connects to the server `name` in an MCP host's config file.

        It reads the JSON of Claude, VS Code, Cursor, Gemini CLI and opencode, Codex's TOML and Continue's YAML, each
        with its variables, such as `${env:VAR}` and `${workspaceFolder}`. A command runs in the project's folder: the
        file's own, or the one above `.vscode` or `.codex`. An entry's `oauth` block is not used, so pass `user=`.
        The options are those of `Connect To MCP Server`.

        ```robotframework
        Connect To MCP Server From Config    mcp.json    shop
        Tool Should Exist    add
        ```
        """
        from ..client.host_config import read_server

        server = read_server(path, name, has_credentials=token is not None or user is not None)
        built = build_target(**asdict(server), token=token, user=user)
        built.use_certificates(certificate_options(ca_file, client_cert, client_key), self.settings)
        return self._connect(built, alias, alias or name, protocol, timeout, strict, capabilities, tolerate)

    def _connect(
        self,
        target: Target,
        alias: str | None,
        label: str | None,
        protocol: str | None,
        timeout: Duration | None,
        strict: Switch | None,
        declared: Names | JsonObject | None,
        tolerate: Names | None,
    ) -> str:
        seconds = self.seconds(timeout)
        preparing = target.connection(
            label,
            protocol=self.settings[PROTOCOL] if protocol is None else parsed("protocol", protocol, parse_protocol),
            strict=self.settings[STRICT] if strict is None else parsed("strict", strict, parse_boolean),
            tolerate=self.settings[TOLERATE] if tolerate is None else parsed("tolerate", tolerate, parse_tolerated),
            max_bytes=self.settings[MAX_MESSAGE_MIB],
            declared=declared_capabilities(declared),
            seconds=None if timeout is None else seconds,
        )
        return registry.connect(loop.run(preparing), alias, seconds)

    @keyword("Switch MCP Connection")
    def switch_mcp_connection(self, alias: str) -> str | None:
        """Makes another connection current until this test or suite ends. Returns the alias of the one before.

        ```robotframework
        Connect To MCP Server    python    server.py    alias=shop
        ${fake}=    Start Fake Stdio Server
        Connect To MCP Server    ${fake}    alias=fake
        Switch MCP Connection    shop
        Tool Should Exist    add
        ```
        """
        before = registry.peek()
        registry.switch(alias)
        if before is None or before not in registry.connections():
            return None
        return registry.alias_of(before)

    @keyword("Disconnect From MCP Server")
    def disconnect_from_mcp_server(self, alias: str | None = None) -> None:
        """Closes the current connection, or the one named, now rather than at the end of the test or suite.

        A command gets end-of-file and time to exit. The newest connection that is still open becomes current.

        ```robotframework
        Connect To MCP Server    python    server.py
        Disconnect From MCP Server
        ```
        """
        registry.disconnect(registry.connection() if alias is None else registry.by_alias(alias))

    @keyword("Set MCP Timeout")
    def set_mcp_timeout(self, timeout: Duration) -> str:
        """Sets how long each request and wait may take, until this test or suite ends. Returns the value before.

        ```robotframework
        ${before}=    Set MCP Timeout    2 min
        Set MCP Timeout    ${before}
        ```
        """
        before = self.seconds(connection=registry.peek())
        timeout_override.set(self.seconds(str(timeout)))
        return f"{before:g}s"

    @keyword("Get Server Info")
    def get_server_info(self) -> dict[str, Any]:
        """Returns the server's `name`, `version`, `capabilities` and `instructions`, with the `protocol` revision
        and the `transport` in use.

        ```robotframework
        Connect To MCP Server    python    server.py
        ${info}=    Get Server Info
        Should Be Equal    ${info.name}    shop
        ```
        """
        connection = registry.connection()
        info = {
            "name": None,
            "version": None,
            **connection.server_info,
            "protocol": connection.revision,
            "transport": connection.transport.name,
            "capabilities": connection.capabilities,
            "instructions": connection.instructions,
        }
        return dotted(info)
