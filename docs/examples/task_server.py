"""A server of the stateless era whose tool `long_job` runs as a task. The SDK has no tasks, hence the JSON."""

import json
import sys

TASK = {"taskId": "job-1", "createdAt": "2027-01-01T00:00:00Z", "lastUpdatedAt": "2027-01-01T00:00:00Z", "ttlMs": None}
UNCACHED = {"ttlMs": 0, "cacheScope": "private"}
RESULTS = {
    "server/discover": {
        "supportedVersions": ["2026-07-28"],
        "capabilities": {"tools": {}, "extensions": {"io.modelcontextprotocol/tasks": {}}},
        **UNCACHED,
    },
    "tools/list": {"tools": [{"name": "long_job", "inputSchema": {"type": "object"}}], **UNCACHED},
    "tools/call": {"resultType": "task", "status": "working", **TASK},
    "tasks/get": {"status": "working", **TASK},
    "tasks/cancel": {},
}

for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        result = {"resultType": "complete", **RESULTS[request["method"]]}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
