"""Decides whether a recording can be made into a test of a server."""

from pathlib import Path

from ...contracts.contract_file import Contract
from ...errors import UsageError
from ...masking.secrets import quote
from ...servers.recordings import reading
from ...servers.recordings.entries import COMPLETION, TOOL_CALL, Recorded, Recording
from ...values import json_text
from ...values.json_values import Json, as_dict
from .subjects import result_of

MOST_LEVELS = 50


def read(path: Path) -> Recording:
    """Returns the recording with only the calls that become steps."""
    recording = reading.read(path)
    # A client asks for completions at each key that the user presses.
    calls = [call for call in recording.calls if call.method != COMPLETION]
    if not calls:
        raise UsageError(
            f"Recording '{path}' has no tool call, resource read or prompt to write a test from. "
            "Use the server through the proxy first, or leave out --from."
        )
    for call in calls:
        if is_too_deep(call):
            raise UsageError(f"The call on line {call.line} of '{path}' nests deeper than our limit of {MOST_LEVELS}.")
    return Recording(recording.server, calls)


def is_too_deep(call: Recorded) -> bool:
    return json_text.is_deeper([call.params, call.result, call.error, result_of(call).data], MOST_LEVELS)


def cautions(recording: Recording, server_info: Json, contract: Contract) -> list[str]:
    """Raises if the recording is of another server. The same one may have another name, as on staging."""
    recorded = as_dict(recording.server.get("serverInfo")).get("name")
    name = server_info.get("name")
    is_renamed = bool(recorded and name and recorded != name)
    used = {call.name for call in recording.calls if call.method == TOOL_CALL and not result_of(call).is_error}
    missing = used - {tool["name"] for tool in contract["tools"]}
    lack = f"lists no tool {quote(', '.join(sorted(missing)), 200)}"
    if is_renamed and (missing or not used):
        raise UsageError(
            f"Nothing was written, as the recording is of server '{quote(recorded)}', and this is '{quote(name)}'"
            + (f", which {lack}." if missing else ".")
        )
    if missing and missing == used and not recorded:
        raise UsageError(f"Nothing was written, as the recording seems to be of another server: this one {lack}.")
    if is_renamed:
        return [f"The recording is of server '{quote(recorded)}'. This is '{quote(name)}', but has all its tools."]
    if missing:
        return [f"The server {lack}, which the recording calls. The test fails unless it is there by then."]
    return []
