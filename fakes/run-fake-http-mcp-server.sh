#!/bin/sh
# Runs `rfmcp fake http` from this checkout's .venv, or else from PATH. Arguments are passed on.
rfmcp="$(dirname "$0")/../.venv/bin/rfmcp"
[ -x "$rfmcp" ] || rfmcp=rfmcp
exec "$rfmcp" fake http "$@"
