"""Notices an argument of a prompt that is misspelt, since servers drop it in silence."""

from collections.abc import Collection

from ..errors import Refusal, UsageError
from ..masking.secrets import quote
from ..schema import near_misses
from ..values.json_values import as_dict, as_list
from .conversation import Conversation


async def refuse_near_miss(connection: Conversation, prompt: str, given: Collection[str], seconds: float) -> None:
    try:
        listed = await connection.list_all("prompts/list", "prompts", seconds)
    except Refusal:
        return  # With no list, nothing says what was meant.
    definitions = [item for item in map(as_dict, listed) if item.get("name") == prompt]
    known = {str(as_dict(argument).get("name")) for item in definitions for argument in as_list(item.get("arguments"))}
    for name in given:
        meant = None if name in known else near_misses.meant(name, known, given)
        if meant:
            raise UsageError(
                f"Prompt '{quote(prompt)}' has no argument '{quote(name)}'. Did you mean '{quote(meant)}'? "
                "To send it anyway, use Send MCP Request."
            )
