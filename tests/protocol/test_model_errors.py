import pytest
from mcp_types import CallToolResult
from pydantic import ValidationError

from RobotMCPLibrary.protocol.model_errors import relevant_error

IMAGE = {"type": "image", "data": "", "mimeType": "image/png"}


@pytest.mark.parametrize(
    ("block", "kind", "field"),
    [
        ({"type": "text"}, "missing", "text"),
        ({"type": "image", "data": ""}, "missing", "mimeType"),
        ({**IMAGE, "annotations": {"audience": ["nobody"]}}, "literal_error", 0),
        ({"type": "video"}, "literal_error", "type"),
    ],
)
def test_the_error_is_about_the_member_that_the_value_names(block, kind, field):
    with pytest.raises(ValidationError) as invalid:
        CallToolResult.model_validate({"content": [block]})
    error = relevant_error(invalid.value)
    assert (error["type"], error["loc"][-1]) == (kind, field)
