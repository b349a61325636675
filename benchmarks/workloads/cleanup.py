"""Registered cleanups, with the leftovers file kept current."""

from ..rows import growth


def tool_calls(count: int) -> str:
    return f"""
        Cleanups
            Connect To MCP Server    @{{INSTANT}}
            FOR    ${{id}}    IN RANGE    {count}
                Register Cleanup    Call Tool    echo    text=record ${{id}}
            END
            ${{file}} =    Evaluate    next(pathlib.Path($OUTPUT_DIR).glob("leftovers-*.json")).read_text()
            Length Should Be    ${{{{json.loads($file)["leftovers"]}}}}    {count}
    """


def interleaved(count: int) -> str:
    """Each of the test's cleanups leaves the middle of the file, between two of the suite's."""
    return f"""
        Cleanups
            FOR    ${{id}}    IN RANGE    {count // 2}
                Register Cleanup    Log    record ${{id}}
                Register Suite Cleanup    Log    type ${{id}}
            END
    """


ROWS = [
    growth("cleanups", "Cleanups that call a tool", tool_calls, 1000, timed="Cleanups"),
    growth("cleanups-mixed", "Test and suite cleanups by turns", interleaved, 1000, timed="Cleanups"),
]
