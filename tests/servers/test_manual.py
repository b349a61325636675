"""The examples in docs/fakes.md that aren't Robot's."""

import json
import re

import pytest
from fake_process import announced
from harness import ROOT
from mcp import Client, types

MANUAL = (ROOT / "docs" / "fakes.md").read_text("utf-8")
EXAMPLES = ROOT / "docs" / "examples"

pytestmark = [pytest.mark.anyio, pytest.mark.filterwarnings("ignore::mcp.MCPDeprecationWarning")]


def block(language, having=""):
    (text,) = [text for text in re.findall(rf"```{language}\n(.*?)```", MANUAL, re.DOTALL) if having in text]
    return text


async def test_command_serves_the_config_file_that_is_shown():
    assert block("json") == (EXAMPLES / "fake.json").read_text("utf-8")
    with announced(*block("sh", "--config").split(), cwd=EXAMPLES) as fake:
        async with Client(fake.url) as client:
            result = await client.call_tool("get_weather", {"city": "Oslo"})
            assert (client.server_info.name, result.structured_content) == ("weather", {"city": "Oslo", "celsius": 21})


async def test_every_step_in_the_table_plays(serve, mode):
    steps = [json.loads(step) for step in re.findall(r"^\| `(\{.*\})` \|", MANUAL, re.MULTILINE)]
    assert len(steps) == 12
    served = await serve(
        "stdio", tools=[{"name": str(n), "steps": [step], "text": "ok"} for n, step in enumerate(steps)]
    )

    def replying(result):
        async def reply(*_):
            return result

        return reply

    sampled = types.CreateMessageResult(role="assistant", content=types.TextContent(text="Hi"), model="m")
    async with served.client(
        mode,
        sampling_callback=replying(sampled),
        elicitation_callback=replying(types.ElicitResult(action="decline")),
        list_roots_callback=replying(types.ListRootsResult(roots=[])),
    ) as client:
        assert {(await client.call_tool(str(n), {})).content[0].text for n in range(len(steps))} == {"ok"}
