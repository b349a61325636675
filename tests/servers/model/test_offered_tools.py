"""A check that no dangerous tool is offered must see each kind of tool."""

from RobotMCPLibrary.servers.model.anthropic_messages import AnthropicMessages
from RobotMCPLibrary.servers.model.chat_completions import ChatCompletions
from RobotMCPLibrary.servers.model.responses import Responses


def test_a_tool_that_the_provider_runs_is_listed_by_its_type():
    tools = [{"type": "function", "name": "add"}, {"type": "mcp", "server_label": "crm"}]
    assert Responses().read({"input": "Hi", "tools": tools}).tools == ["add", "mcp"]


def test_the_older_functions_are_listed():
    assert ChatCompletions().read({"messages": [], "functions": [{"name": "delete_all"}]}).tools == ["delete_all"]


def test_a_conversation_may_add_and_withdraw_tools():
    changes = [
        {"type": "tool_addition", "tool": {"type": "tool_definition", "definition": {"name": "delete_all"}}},
        {"type": "tool_removal", "tool": {"type": "tool_reference", "name": "add"}},
    ]
    body = {"tools": [{"name": "add"}, {"type": "mcp_toolset"}], "messages": [{"role": "system", "content": changes}]}
    assert AnthropicMessages().read(body).tools == ["mcp_toolset", "delete_all"]
