from types import SimpleNamespace

import pytest

from RobotMCPLibrary.errors import UsageError
from RobotMCPLibrary.lifetime.cleanup_servers import check_outlives
from RobotMCPLibrary.runtime import scopes
from RobotMCPLibrary.runtime.handles import ServerHandle


@pytest.fixture
def server(monkeypatch):
    """A test has started it. Nothing listens at its address."""
    monkeypatch.setattr(scopes, "stack", [scopes.Scope(kind, kind) for kind in ("run", "suite", "test")])
    entry = scopes.current().defer("shop", lambda: None)
    yield ServerHandle(label="shop", url="http://127.0.0.1:4001/mcp", command="shop", args=["-v"], entry=entry)
    entry.undo()


def connection(server=None, **transport):
    return SimpleNamespace(server=server, transport=SimpleNamespace(**transport))


def test_a_server_of_the_test_serves_its_cleanups_but_not_the_suites(server):
    ways = [
        connection(server),
        connection(url="http://localhost:4001/other"),
        connection(program=SimpleNamespace(command="shop", args=("-v",))),
    ]
    for way in ways:
        check_outlives(way, scopes.stack[2])
        with pytest.raises(UsageError, match="Server 'shop' stops when this test ends"):
            check_outlives(way, scopes.stack[1])


def test_other_servers_are_taken_to_last(server):
    check_outlives(connection(url="http://localhost:4002/mcp"), scopes.stack[1])
    check_outlives(connection(url="http://shop.test:4001/mcp"), scopes.stack[1])
    check_outlives(connection(program=SimpleNamespace(command="shop", args=())), scopes.stack[1])


def test_a_stopped_server_serves_no_cleanup(server):
    server.entry.undo()
    with pytest.raises(UsageError, match="Server 'shop' has been stopped"):
        check_outlives(connection(server), scopes.current())
