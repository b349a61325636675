"""The time that `rfmcp proxy` adds, beside mcp-proxy 0.13.0.

Each side times the same calls through its proxy and straight to the server, and gives the difference. Ours also judges
both sides. The memory is that of the client, and says nothing of either proxy.
"""

from ..rows import Python, Row


def added(name: str, title: str, over: str, calls: int, call: str, at_most: float) -> Row:
    def side(proxy: str) -> Python:
        code = f"""
            import sys
            sys.path.insert(0, ROOT)
            from benchmarks.proxied import added_seconds
            print(added_seconds({proxy!r}, {over!r}, INSTANT, {calls}, {call}))
        """
        return Python(proxy, code, timed=True)

    return Row(name, title, side("rfmcp"), side("mcp-proxy"), at_most=at_most)


ECHO = "'echo', {'text': 'end'}"

ROWS = [
    added("proxy-to-stdio", "2,000 calls over HTTP to a stdio server", "http", 2000, ECHO, 0.5),
    added("proxy-to-http", "2,000 calls over stdio to an HTTP server", "stdio", 2000, ECHO, 0.5),
    added("proxy-large", "One 20 MB result over HTTP from a stdio server", "http", 1, "'big', {'megabytes': 20}", 1),
]
