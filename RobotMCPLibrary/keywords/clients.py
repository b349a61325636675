"""Keywords that run the client under test, and wait for it."""

from typing import Any

from ..assertions.patterns import TERMINAL_CODE
from ..client import started_client
from ..client.started_client import ClientHandle
from ..errors import Failure, NoAnswer
from ..lifetime import swallowed
from ..runtime import loop
from .argument_types import Duration, FilePath, JsonObject
from .base import Keywords, keyword
from .programs import Words, program_of, wait_for_text


class ClientKeywords(Keywords, tag="Clients"):
    @keyword("Start MCP Client")
    def start_mcp_client(
        self, command: Words, *args: Words, env: JsonObject | None = None, cwd: FilePath | None = None
    ) -> ClientHandle:
        """Starts the program under test, such as an agent, and returns its handle without waiting for it.

        It ends with this test or suite, and so does all that it has started. It gets `env`, a few basics such as
        `PATH`, `PYTHONUNBUFFERED=1` and an empty stdin. Its stdout and stderr are in the log, and their last lines are
        in the failures of keywords that wait for it or question a fake.

        If it exits with another code than 0, the test fails, unless `Wait For MCP Client` expects that code.

        ```robotframework
        ${fake}=    Start Fake HTTP Server
        Start MCP Client    python    client.py    ${fake.url}
        Wait For MCP Client
        Fake Tool Should Have Been Called    ${fake}    calculator_add    a=1    b=2
        ```
        """
        return started_client.start(program_of([command, *args], env, cwd, ("env", "cwd")))

    @keyword("Wait For Client Output")
    def wait_for_client_output(
        self, regexp: str, timeout: Duration | None = None, *, client: ClientHandle | None = None
    ) -> Any:
        """Waits until the client writes something that matches `regexp` on stdout or stderr, and returns the match.

        With one group it returns that group, and with several a list. It sees what was written earlier in this
        test, back to the end of the previous wait's match. It fails at once if the client exits without writing it.
        `client` is what `Start MCP Client` returned. By default it is the newest.

        ```robotframework
        ${fake}=    Start Fake HTTP Server
        Start MCP Client    python    client.py    ${fake.url}
        ${sum}=    Wait For Client Output    The sum is (\\\\d+)[.]
        Should Be Equal    ${sum}    3
        ```
        """
        chosen = started_client.chosen(client)
        return wait_for_text(chosen, regexp, self.seconds(timeout))

    @keyword("Wait For MCP Client")
    def wait_for_mcp_client(
        self, code: int = 0, *, timeout: Duration | None = None, client: ClientHandle | None = None
    ) -> str | None:
        """Waits until the client exits, and fails unless its exit code is `code`.

        It returns the client's stdout and then its stderr, without colour codes, and less what it wrote during other
        tests. It returns `None` if either is more than the 1 MiB that is kept. A negative `code` stands for the signal
        that ended it. `client` is as in `Wait For Client Output`.

        ```robotframework
        ${fake}=    Start Fake HTTP Server
        Inject Fault    ${fake}    crash    on=calculator_add
        Start MCP Client    python    client.py    ${fake.url}
        ${output}=    Wait For MCP Client    code=1
        Should Not Contain    ${output}    The sum is
        ```
        """
        chosen = started_client.chosen(client)
        try:
            output = loop.run(chosen.wait_for_exit(code, self.seconds(timeout)))
        except Failure as failure:
            if chosen.exit_code not in (None, 0) and not isinstance(failure, NoAnswer):
                swallowed.keep_crash(failure)
            raise
        return None if output is None else TERMINAL_CODE.sub("", output)
