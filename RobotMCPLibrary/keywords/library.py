"""The class that Robot imports."""

from collections.abc import Callable
from typing import Any

from robot.libraries.BuiltIn import BuiltIn

from ..lifetime.listener import ScopeListener
from ..lifetime.settings import RobotSettings
from ..reporting.listener import ReportListener
from ..version import __version__
from . import argument_types
from .answers import AnswerKeywords
from .apps import AppKeywords
from .argument_types import Duration, Names, Switch
from .background import BackgroundKeywords
from .checks import CheckKeywords
from .cleanup import CleanupKeywords
from .clients import ClientKeywords
from .connections import ConnectionKeywords
from .contracts import ContractKeywords
from .coverage import CoverageKeywords
from .fake_model import FakeModelKeywords
from .fake_oauth import FakeOAuthKeywords
from .fake_programming import FakeProgrammingKeywords
from .fakes import FakeKeywords
from .fuzzing import FuzzingKeywords
from .handlers import HandlerKeywords
from .oauth import OAuthKeywords
from .passkeys import PasskeyKeywords
from .protocol import ProtocolKeywords
from .proxy import ProxyKeywords
from .repeats import RepeatKeywords
from .resources import ResourceKeywords
from .results import ResultKeywords
from .servers import ServerKeywords
from .snapshots import SnapshotKeywords
from .tools import ToolKeywords


class RobotMCPLibrary(
    AnswerKeywords,
    AppKeywords,
    BackgroundKeywords,
    CheckKeywords,
    CleanupKeywords,
    ClientKeywords,
    ContractKeywords,
    CoverageKeywords,
    FakeKeywords,
    FakeModelKeywords,
    FakeOAuthKeywords,
    FakeProgrammingKeywords,
    FuzzingKeywords,
    HandlerKeywords,
    OAuthKeywords,
    PasskeyKeywords,
    ProtocolKeywords,
    ProxyKeywords,
    RepeatKeywords,
    ResourceKeywords,
    ResultKeywords,
    ServerKeywords,
    SnapshotKeywords,
    ToolKeywords,
    ConnectionKeywords,
):
    """Tests MCP (Model Context Protocol) servers and clients end to end.

    ```robotframework
    *** Settings ***
    Library    RobotMCPLibrary

    *** Test Cases ***
    Adds Two Numbers
        Connect To MCP Server    python    server.py
        Call Tool    add    a=2    b=3
        Get Result Text    ==    5
    ```

    Whatever a test or suite opens is closed at its end, and secrets are masked in Robot's output. An error result
    or a breach of the protocol fails the keyword that meets it. The same suite runs on every revision of MCP, over
    stdio, Streamable HTTP and HTTP+SSE. The examples here run in the project's `docs/examples` folder.

    # What keywords return to pass on

    | A type in a signature | Is returned by |
    |---|---|
    | `ServerHandle` | `Start MCP Server`, `Start MCP Proxy`, or any `Start Fake ...` keyword |
    | `FakeHandle` | Any `Start Fake ...` keyword |
    | `FrontHandle` | `Start MCP Proxy`, or any `Start Fake ...` keyword |
    | `ProxyHandle` | `Start MCP Proxy` |
    | `OAuthFakeHandle` | `Start Fake OAuth Server` |
    | `ClientHandle` | `Start MCP Client` |
    | `ModelHandle` | `Start Fake Model` |
    | `User` | `New OAuth User` |
    | `BackgroundCall` | `Start Tool Call` |
    | `Result` | `Call Tool`, and every other keyword that sets the latest result |

    # Assertions

    Most `Get ...` keywords return a value, and assert on it when given an operator and an expected value:
    `==`, `!=`, `<`, `<=`, `>`, `>=`, `contains`, `not contains`, `starts`, `ends`, `matches` (a regular expression)
    or `validate` (a Python expression about `value`). `message=` goes before the failure's own text.

    Expected text is read as the type of the value. Unlike types aren't compared, so `!=` fails on them too; null
    compares with any. Only numbers and ISO 8601 times have an order. `validate` must give True.

    On a list, `contains` looks for one whole item. `not contains` is wider: it also looks inside the items, in keys
    and values at any depth. Only a word or a number in a list counts as a whole, so `note-1` isn't in `["note-10"]`.
    It sees through escapes, spacing and wrapped lines, and also reads text with `*` or `REGEXP:` as a pattern.

    A JSONPath of names and indexes gives one value. Any other gives the list of its matches: `contains` looks for one
    of them, an expected list is compared with them all, and every other operator must hold for each match.

    What could not fail is refused: an operator alone, `contains` with empty text, `then` and `evaluate`. Where a part
    is unseen, such as a row without the field, a further page or dropped stderr, "it isn't there" fails too.
    The project's `docs/assertions.md` has the rules in full.

    # The latest result

    `Get Result ...` and `Result Should ...` keywords look at the latest result of the current connection in the
    current test, or at the one given as `result=`. A new call or a `List ...` keyword clears it, so a failed call
    never leaves an older result to assert on.
    """

    ROBOT_AUTO_KEYWORDS = False
    ROBOT_LIBRARY_SCOPE = "GLOBAL"
    ROBOT_LIBRARY_VERSION = __version__
    ROBOT_LIBRARY_DOC_FORMAT = "MARKDOWN"

    def __init__(
        self,
        timeout: Duration = "30s",
        protocol: str = "auto",
        strict: Switch = True,
        keep: Switch = False,
        step: Switch = False,
        tolerate: Names = "",
    ) -> None:
        """The arguments are defaults for the importing suite. Each is also a Robot variable and an environment
        variable, such as `RFMCP_TIMEOUT`. The Robot variable wins over the environment, which wins over the argument.

        - `timeout`: how long a request or a wait may take.
        - `protocol`: `auto`, or a revision such as `2025-11-25`.
        - `strict`: whether a breach of the protocol fails the keyword. If not, it warns.
        - `keep`: skip registered cleanups, and list what was made.
        - `step`: wait for Enter before each step of a test.
        - `tolerate`: the ids of the breaches that only warn, such as `null-field,undeclared-log`.
        """
        settings = RobotSettings(
            timeout=timeout, protocol=protocol, strict=strict, keep=keep, step=step, tolerate=tolerate
        )
        super().__init__(settings)
        self.ROBOT_LIBRARY_LISTENER = [ScopeListener(settings), ReportListener()]
        is_running = BuiltIn().robot_running
        is_dry = BuiltIn().dry_run_active
        for method in keywords().values():
            # With no types of ours, Robot reads the annotations, as it should for libdoc and editors.
            vars(method)["robot_types"] = argument_types.for_a_run(method, is_dry) if is_running else ()
            # Tags group the reference. In a run, Robot would copy, write and read them again for every step.
            vars(method)["robot_tags"] = () if is_running else [vars(method)["topic"]]


def keywords() -> dict[str, Callable[..., Any]]:
    """Returns each keyword's method, by the keyword's name."""
    methods = (getattr(RobotMCPLibrary, name) for name in dir(RobotMCPLibrary))
    return {method.robot_name: method for method in methods if hasattr(method, "robot_name")}
