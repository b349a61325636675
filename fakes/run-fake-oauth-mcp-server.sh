#!/bin/sh
# Runs `rfmcp fake oauth` from this checkout's .venv, or else from PATH. Arguments are passed on.
rfmcp="$(dirname "$0")/../.venv/bin/rfmcp"
[ -x "$rfmcp" ] || rfmcp=rfmcp
exec "$rfmcp" fake oauth "$@"
