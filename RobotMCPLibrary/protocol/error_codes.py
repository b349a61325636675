"""The error codes of JSON-RPC, and those that MCP adds."""

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603

# The stateless era uses INVALID_PARAMS in place of this one.
RESOURCE_NOT_FOUND = -32002

HEADER_MISMATCH = -32020
MISSING_CAPABILITY = -32021
UNSUPPORTED_REVISION = -32022

_BY_STATUS = {
    400: (PARSE_ERROR, INVALID_REQUEST, INVALID_PARAMS, HEADER_MISMATCH, MISSING_CAPABILITY, UNSUPPORTED_REVISION),
    404: (METHOD_NOT_FOUND,),
}


def has_status(code: int, status: int) -> bool:
    """Tells whether the stateless era sends this error with this HTTP error status."""
    return code in _BY_STATUS.get(status, ())
