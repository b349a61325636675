"""Snapshots of a large result."""

from ..rows import growth
from ..suites import test

WRITE = "Write"
COMPARE = "Compare"
EXPLAIN = "Explain"


def rows(count: int) -> str:
    """The first test pays for the imports. Each row has an ignored field, and the result that differs has one more."""
    match = "Result Should Match Snapshot    rows.json    ignore=$.rows[*].url"
    update = "VAR    ${RFMCP_UPDATE_SNAPSHOTS}    True    scope=TEST"
    return (
        test(
            "First",
            "Connect To MCP Server    @{INSTANT}",
            f"${{same}}=    Call Tool    rows    count={count}",
            f"${{longer}}=    Call Tool    rows    count={count + 1}",
            "Get Result Value    $.rows[0].id",
            "VAR    @{RESULTS}    ${same}    ${longer}    scope=SUITE",
        )
        + test(WRITE, update, match + "    result=${RESULTS}[0]")
        + test(COMPARE, match + "    result=${RESULTS}[0]")
        + test(EXPLAIN, "Run Keyword And Expect Error    *is new*    " + match + "    result=${RESULTS}[1]")
    )


ROWS = [
    growth("snapshot-write", "Rows written to a snapshot", rows, 2000, timed=WRITE),
    growth("snapshot-compare", "Rows compared with a snapshot", rows, 2000, timed=COMPARE),
    growth("snapshot-explain", "Rows in a snapshot that fails", rows, 2000, timed=EXPLAIN),
]
