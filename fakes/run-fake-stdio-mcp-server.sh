#!/bin/sh
# Runs `rfmcp fake stdio` from this checkout's .venv, or else from PATH. Arguments are passed on.
rfmcp="$(dirname "$0")/../.venv/bin/rfmcp"
[ -x "$rfmcp" ] || rfmcp=rfmcp
exec "$rfmcp" fake stdio "$@"
