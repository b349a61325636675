"""A real server behind the front. Messages pass as they came, over any transport on either side.

| The client has | The server has | Between them is |
|---|---|---|
| stdio or HTTP+SSE | any transport | `line.py` |
| Streamable HTTP | stdio or HTTP+SSE | `bridge.py` |
| Streamable HTTP | Streamable HTTP | `passthrough.py` |
"""
