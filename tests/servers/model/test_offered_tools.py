"""A check that no dangerous tool is offered must see each kind of tool."""

from RobotMCPLibrary.servers.model.chat_completions import ChatCompletions
from RobotMCPLibrary.servers.model.responses import Responses


def test_a_tool_that_the_provider_runs_is_listed_by_its_type():
    tools = [{"type": "function", "name": "add"}, {"type": "mcp", "server_label": "crm"}]
    assert Responses().read({"input": "Hi", "tools": tools}).tools == ["add", "mcp"]


def test_the_older_functions_are_listed():
    assert ChatCompletions().read({"messages": [], "functions": [{"name": "delete_all"}]}).tools == ["delete_all"]
