"""Each check passes a sound server, and is the only one to notice the flaw that it is for."""

import json
import sys
from functools import cache
from pathlib import Path

import pytest
from checks import flawed_server

from RobotMCPLibrary.checks import runner
from RobotMCPLibrary.checks.discovery import may_fetch
from RobotMCPLibrary.checks.probe import Probe
from RobotMCPLibrary.checks.rules.catalog import CHECKS
from RobotMCPLibrary.client.targets import Target
from RobotMCPLibrary.errors import UsageError
from RobotMCPLibrary.protocol.revisions import REVISIONS
from RobotMCPLibrary.runtime import loop, transcript

OLD, NEW = "2025-11-25", "2026-07-28"
SCRIPT = str(Path(flawed_server.__file__))


def judge(target, seconds=10):
    try:
        return loop.run(runner.run(CHECKS, Probe(loop.run(target.connection("flawed")), seconds)))
    finally:
        transcript.take()


@cache
def verdicts(kind, revision, flaw=""):
    if kind == "stdio":
        waits = flaw in ("stays", "ignores unknown", "ignores subscriptions")
        return judge(Target(sys.executable, ["-S", SCRIPT, revision, flaw]), 2 if waits else 10)
    with flawed_server.serving(revision, flaw, protected=kind != "http") as (url, server):
        found = judge(
            Target(url, headers={"Authorization": f"Bearer {flawed_server.TOKEN}"} if kind == "oauth" else {})
        )
    assert server.called <= {"rfmcp-no-such"}
    return found


def complaints(found):
    return {id: verdict.status for id, verdict in found.items() if verdict.status in ("FAIL", "WARN")}


def tool(schema=None, **fields):
    schema = {"type": "object", "properties": {}, **(schema or {})}
    return json.dumps([{"name": "t", **flawed_server.TOOL, "inputSchema": schema} | fields])


def argument(schema, name="a"):
    return tool({"properties": {name: {"type": "string"} | schema}})


def says(method, **fields):
    return f"says {json.dumps({'method': method, **fields})}"


def app(**parts):
    return f"app {json.dumps(parts)}"


def csp(**lists):
    return {"_meta": {"ui": {"csp": lists}}}


PROGRESS = says("notifications/progress", params={"progressToken": 7, "progress": 1})
LOG = says("notifications/message", params={"level": "info", "data": 1})
CHANGE = says("notifications/tools/list_changed")

# The check, its verdict, the server, words of the message, and other checks that rightly complain too.
FLAWS = [
    ("protocol.opens", "FAIL", "stdio", OLD, "lacks initialize", "error -32601"),
    ("protocol.survives-discovery", "WARN", "stdio", OLD, "exits on discovery", "exited with code 1"),
    ("protocol.server-info", "WARN", "stdio", NEW, "nameless", "serverInfo is missing"),
    ("protocol.ping", "FAIL", "stdio", OLD, "says pong", '{"pong": true}'),
    ("protocol.ping", "FAIL", "http", OLD, "lacks ping", "error -32601"),
    ("protocol.unknown-method", "FAIL", "stdio", OLD, "knows every method", "with the result {}"),
    ("protocol.unknown-method", "FAIL", "stdio", NEW, "ignores unknown", "did not answer"),
    ("protocol.unknown-method-code", "WARN", "stdio", OLD, "wrong code", "error -32602"),
    ("protocol.request-ids", "FAIL", "stdio", OLD, "loses id 0", "with the id 0 with the id null"),
    ("protocol.required-meta", "FAIL", "http", NEW, "needs no meta", "without clientCapabilities"),
    ("protocol.unsupported-revision", "FAIL", "stdio", NEW, "takes any revision", "2999-01-01"),
    ("protocol.unsupported-revision", "FAIL", "http", NEW, "supports nothing", "data.supported lacks"),
    ("protocol.notifications", "FAIL", "stdio", OLD, "answers notifications", "answered an unknown notification"),
    ("protocol.malformed-json", "WARN", "stdio", OLD, "dies on junk", "JSONDecodeError"),
    ("protocol.malformed-json", "WARN", "http", NEW, "dies on junk", "HTTP 500"),
    ("protocol.negotiation", "FAIL", "stdio", OLD, "takes any revision", "agreed to revision 1999"),
    ("protocol.newest-revision", "WARN", "http", OLD, "counters with its oldest", "countered with 2024-11-05"),
    ("capabilities.declared", "FAIL", "stdio", OLD, "lacks tools/list", "tools/list with error -32601"),
    ("capabilities.undeclared", "FAIL", "http", NEW, "undeclared prompts", "declare the prompts"),
    ("capabilities.tool-calls", "FAIL", "stdio", OLD, "lacks tools/call", "an unknown tool with error -32601"),
    ("capabilities.tool-calls", "FAIL", "http", NEW, "lacks tools/call", "HTTP 404 and error -32601"),
    ("capabilities.tool-calls", "FAIL", "stdio", OLD, "-32601: No method tools/call", "(MUST)"),
    ("capabilities.tool-calls", "FAIL", "http", OLD, "calls are 501", "HTTP 501"),
    ("capabilities.resource-reads", "FAIL", "stdio", OLD, "lacks resources/read", "-32601", "resources.not-found"),
    (
        "capabilities.prompt-gets",
        "FAIL",
        "http",
        NEW,
        "lacks prompts/get",
        "-32601",
        "prompts.unknown",
        "prompts.missing-argument",
    ),
    ("capabilities.subscribe", "FAIL", "stdio", OLD, "lacks resources/subscribe", "-32601"),
    ("capabilities.log-level", "WARN", "stdio", OLD, "lacks logging/setLevel", "-32601"),
    ("capabilities.declared", "FAIL", "stdio", OLD, '{"prompts/list": {"prompts": {}}}', "no list", "messages.schema"),
    ("capabilities.completions", "WARN", "stdio", OLD, "lacks completion/complete", "-32601"),
    ("pagination.ends", "FAIL", "stdio", OLD, "endless", "repeats the cursor 'rest'"),
    ("pagination.stable", "WARN", "stdio", OLD, "cursor works once", '["third"], and then []'),
    ("pagination.invalid-cursor", "WARN", "stdio", NEW, "takes any cursor", "with the result"),
    ("resources.uris", "FAIL", "stdio", OLD, "bad uri", "'notes://a b'"),
    ("resources.templates", "WARN", "stdio", OLD, "lacks resources/templates/list", "-32601"),
    ("resources.not-found", "WARN", "stdio", OLD, "wrong not found", "(SHOULD)"),
    ("resources.not-found", "FAIL", "stdio", NEW, "wrong not found", "(MUST)"),
    ("prompts.unknown", "WARN", "stdio", OLD, "gives prompt any", "for an unknown prompt"),
    ("prompts.missing-argument", "WARN", "stdio", OLD, "gives prompt greet", "'greet' without arguments"),
    ("logging.invalid-level", "WARN", "stdio", OLD, "takes any level", "for an unknown level"),
    ("tools.shape", "FAIL", "stdio", OLD, tool({"type": "string"}), "Tool 't': $.inputSchema.type"),
    ("tools.shape", "FAIL", "stdio", OLD, "[null]", "Tool number 1", "tools.descriptions"),
    ("tools.shape", "FAIL", "stdio", NEW, argument({"type": "number", "x-mcp-header": "A"}), "x-mcp-header"),
    ("tools.valid-schemas", "FAIL", "stdio", OLD, argument({"type": "text"}), "$.properties.a.type"),
    ("tools.valid-schemas", "FAIL", "stdio", OLD, argument({"items": [{}]}), "$.properties.a.items"),
    ("tools.valid-schemas", "FAIL", "stdio", NEW, tool(outputSchema={"required": True}), "in outputSchema"),
    ("tools.references", "WARN", "stdio", OLD, argument({"$ref": "#/$defs/Gone"}), "'#/$defs/Gone'"),
    ("messages.meta-keys", "FAIL", "stdio", OLD, tool(_meta={"_own": 1}), "In tools/list, it sent the key '_own'"),
    ("tools.names", "WARN", "stdio", OLD, tool(name="a b"), "Tool 'a b'"),
    ("tools.portable-names", "WARN", "stdio", OLD, tool(name="a.b"), "has a dot"),
    ("tools.portable-names", "WARN", "stdio", OLD, tool(name="a" * 65), "65 characters"),
    ("tools.unique", "WARN", "stdio", OLD, json.dumps(json.loads(tool()) * 3), "listed 3 times"),
    ("tools.order", "WARN", "stdio", NEW, "shuffles", '["second", "first", "third"]'),
    ("tools.descriptions", "WARN", "stdio", OLD, tool(description=" "), "it has none"),
    ("tools.invisible-text", "WARN", "stdio", OLD, argument({"description": "\U000e0041"}), "U+E0041"),
    ("tools.top-level-choice", "WARN", "stdio", OLD, tool({"anyOf": [{}]}), "has anyOf"),
    ("tools.array-items", "WARN", "stdio", OLD, argument({"anyOf": [{"type": "array"}]}), "properties.a.anyOf.0"),
    ("tools.argument-names", "WARN", "stdio", OLD, argument({}, "ids[]"), "'ids[]'"),
    ("tools.required-arguments", "WARN", "stdio", OLD, tool({"required": ["b"]}), "'b' is required"),
    ("tools.count", "WARN", "stdio", OLD, "many tools", "lists 129"),
    ("tools.size", "WARN", "stdio", OLD, "long tools", "The largest: 't10'"),
    ("tools.valid-schemas", "FAIL", "stdio", OLD, argument({"pattern": "*.txt"}), "is no regular expression"),
    ("tools.valid-schemas", "FAIL", "stdio", OLD, tool({"$ref": "#"}), "refers to itself without end"),
    ("tools.properties", "WARN", "stdio", OLD, tool(inputSchema={"type": "object"}), "inputSchema has none"),
    ("tools.boolean-schemas", "WARN", "stdio", NEW, tool({"properties": {"a": True}}), "properties.a is true"),
    ("tools.argument-types", "WARN", "stdio", OLD, tool({"properties": {"a": {"title": "A"}}}), "'a' has none"),
    ("tools.patterns", "WARN", "stdio", OLD, argument({"pattern": r"^\p{L}+$"}), r"has \p{L} in"),
    ("tools.patterns", "WARN", "stdio", OLD, argument({"pattern": r"a\:b"}), r"has \: in"),
    ("tools.patterns", "WARN", "stdio", OLD, argument({"pattern": r"[\w-.]"}), r"has \w-. in"),
    ("tools.titles", "WARN", "stdio", OLD, tool(title=" "), "These have none: 't'."),
    ("tools.hints", "WARN", "stdio", OLD, tool(annotations={"title": "It"}), "These don't: 't'."),
    ("tools.cost", "WARN", "stdio", OLD, tool(description="Text " * 2000), "these do: 't' (2,5"),
    ("http.origin", "FAIL", "http", NEW, "any origin", "HTTP 200"),
    ("http.origin", "FAIL", "http", OLD, "GET from any origin", "a GET from the origin"),
    ("http.origin", "FAIL", "http", NEW, "GET from any origin", "a GET from the origin"),
    ("http.origin", "FAIL", "http", OLD, "DELETE from any origin", "a DELETE from the origin"),
    ("capabilities.undeclared", "FAIL", "stdio", OLD, "undeclared completions", "declare the completions"),
    ("pagination.cache-scope", "FAIL", "stdio", NEW, "public second page", "public on a later page"),
    ("http.origin", "FAIL", "http", OLD, "origin prefix", "http://localhost."),
    ("http.origin", "FAIL", "http", OLD, "origin is 400", "HTTP 400"),
    ("http.notification", "FAIL", "http", OLD, "notification is 200", "HTTP 200"),
    ("http.notification", "FAIL", "http", OLD, "202 has a body", "Accepted"),
    ("http.get", "FAIL", "http", OLD, "GET is 404", "HTTP 404"),
    ("http.version-header", "FAIL", "http", OLD, "any version header", "HTTP 200"),
    ("http.version-header", "FAIL", "http", NEW, "any version header", "HTTP 200"),
    ("http.version-header", "FAIL", "http", NEW, "takes an older header", "2025-11-25 in MCP-Protocol-Version"),
    ("http.version-header", "FAIL", "http", NEW, "mismatch is -32600", "HTTP 400 and error -32600"),
    ("http.version-required", "FAIL", "http", NEW, "also speaks 2025-06-18", "without MCP-Protocol-Version"),
    ("http.version-required", "FAIL", "http", NEW, "needs no version header", "without MCP-Protocol-Version"),
    ("http.routing-headers", "FAIL", "http", NEW, "only tools, with any name header", "tools/call with a wrong"),
    ("http.routing-headers", "FAIL", "http", NEW, "needs no name header", "resources/read without Mcp-Name"),
    ("http.routing-headers", "FAIL", "http", NEW, "any method header", "without Mcp-Method"),
    ("http.routing-headers", "FAIL", "http", NEW, "any name header", "wrong Mcp-Name"),
    ("http.unknown-method", "FAIL", "http", NEW, "no 404", "HTTP 200 and error -32601"),
    ("http.session-id", "FAIL", "http", OLD, "space in session", "U+0020"),
    ("http.session-secrecy", "WARN", "http", OLD, "counted sessions", "differ in 1 of 21"),
    ("http.session-required", "WARN", "http", OLD, "no session is 404", "HTTP 404"),
    ("http.session-ended", "FAIL", "http", OLD, "old session is 400", "HTTP 400"),
    ("auth.required", "WARN", "oauth", OLD, "no token needed", "without a token"),
    ("auth.oauth", "WARN", "oauth", OLD, "no oauth", "oauth-protected-resource/mcp gave HTTP 404"),
    ("auth.missing-token", "FAIL", "oauth", NEW, "missing token is 403", "HTTP 403"),
    ("auth.bad-token", "FAIL", "oauth", NEW, "any token", "made-up token with HTTP 200"),
    ("auth.bad-token", "FAIL", "no token", OLD, "any token", "made-up token with HTTP 200"),
    ("auth.session-is-no-token", "FAIL", "oauth", OLD, "trusts sessions", "a session id and no token"),
    ("auth.challenge", "FAIL", "no token", OLD, "no challenge", "no WWW-Authenticate", "auth.challenge-scope"),
    ("auth.challenge-scope", "WARN", "oauth", OLD, "no scope", "Bearer resource_metadata"),
    ("auth.resource-metadata", "FAIL", "oauth", OLD, "no resource metadata", "HTTP 404"),
    ("auth.resource-metadata", "FAIL", "no token", NEW, "no issuers", "authorization_servers is []"),
    ("auth.resource", "FAIL", "oauth", OLD, "resource /other", "/other"),
    ("auth.resource", "FAIL", "oauth", OLD, "resource /mcp#top", "#top"),
    ("auth.resource-exact", "WARN", "oauth", OLD, "resource ", "and the server is at"),
    ("auth.resource-exact", "WARN", "oauth", NEW, "resource /mcp/", "/mcp/, and the server is at"),
    ("auth.issuer", "FAIL", "oauth", OLD, "issuer with a slash", "differ by a trailing slash"),
    ("auth.issuer", "FAIL", "oauth", NEW, "listed with a slash", "differ by a trailing slash"),
    ("auth.https", "FAIL", "oauth", "2025-03-26", "plain http", "2025-03-26/basic/authorization#security-consid"),
    ("auth.https", "FAIL", "oauth", "2025-03-26", "plain http issuer", "server is http://login.invalid"),
    ("auth.server-metadata", "FAIL", "oauth", OLD, "no server metadata", "openid-configuration gave HTTP 404"),
    ("auth.server-metadata", "FAIL", "oauth", OLD, "without token_endpoint", "no valid token_endpoint"),
    ("auth.issuer", "FAIL", "oauth", OLD, "other issuer", "has the issuer"),
    ("auth.pkce", "FAIL", "no token", OLD, "plain pkce", '["plain"]'),
    ("auth.https", "FAIL", "oauth", OLD, "plain http", "token_endpoint"),
    ("auth.registration", "WARN", "oauth", OLD, "without registration_endpoint", "neither"),
    ("auth.issuer-in-redirect", "WARN", "oauth", NEW, "without authorization_response_iss_parameter_supported", ""),
    ("apps.resource", "FAIL", "stdio", OLD, app(tool={"resourceUri": "ui://b"}), "error -32002"),
    ("apps.resource", "FAIL", "http", NEW, app(tool={"resourceUri": "notes://a"}), "doesn't start with ui://"),
    ("apps.content", "FAIL", "http", OLD, app(item={"mimeType": "text/html"}), 'is "text/html", not'),
    ("apps.content", "FAIL", "stdio", NEW, app(item={"text": ""}), "has no HTML"),
    ("apps.content", "FAIL", "stdio", NEW, app(item={"text": "dist/index.html"}), "but only: dist/index.html"),
    ("apps.csp", "WARN", "stdio", NEW, app(tool={"csp": {}}), "is on the tool"),
    ("apps.csp", "WARN", "stdio", OLD, app(item={"_meta": {"ui": {"connectDomains": []}}}), "is beside csp"),
    ("apps.csp", "WARN", "stdio", OLD, app(listed=csp()), "only in resources/list"),
    ("apps.csp", "WARN", "stdio", OLD, app(result=csp()), "beside contents"),
    ("apps.csp", "WARN", "stdio", OLD, app(item=csp(connect_domains=[])), "hosts read only connectDomains"),
    ("apps.csp", "WARN", "stdio", OLD, app(item=csp(frameDomains="a")), "should be a list"),
    ("stdio.exits", "WARN", "stdio", NEW, "stays", "still runs"),
    ("stdio.clean-stdout", "FAIL", "stdio", OLD, "banner", "Listening <b>now</b>"),
    ("stdio.clean-stdout", "FAIL", "stdio", NEW, "farewell", "Bye"),
    ("messages.json-rpc", "FAIL", "stdio", OLD, "no jsonrpc", 'without "jsonrpc"'),
    ("messages.schema", "FAIL", "stdio", OLD, "no version", "$.serverInfo.version is missing"),
    ("messages.schema", "FAIL", "stdio", NEW, "without resultType", "$.resultType is missing"),
    ("messages.schema", "FAIL", "http", NEW, "without ttlMs", "$.ttlMs is missing"),
    ("messages.error-codes", "FAIL", "stdio", NEW, "reserved code", "-32050"),
    ("messages.requests", "FAIL", "stdio", OLD, "asks for roots", "roots/list"),
    ("messages.requests", "WARN", "stdio", "2025-03-26", "asks for roots", "(SHOULD)"),
    ("messages.requests", "FAIL", "stdio", NEW, says("ping", id="mine"), "Breach: stateless-request"),
    ("messages.schema", "FAIL", "stdio", OLD, '{"prompts/list": {"nextCursor": null}}', "Breach: null-field"),
    ("messages.notifications", "FAIL", "stdio", OLD, PROGRESS, "a token that no request had"),
    ("messages.notifications", "FAIL", "stdio", OLD, CHANGE, "without declaring tools.listChanged"),
    ("messages.notifications", "FAIL", "stdio", NEW, CHANGE, "Breach: stray-change"),
    ("subscriptions.acknowledged", "FAIL", "stdio", NEW, "ignores subscriptions", "did not answer"),
    ("subscriptions.acknowledged", "FAIL", "http", NEW, "ends subscriptions", "had not acknowledged"),
    ("subscriptions.accepted", "WARN", "http", NEW, "refuses subscriptions", "error -32601"),
    ("messages.logs", "FAIL", "stdio", NEW, LOG, "Breach: stray-log"),
    ("messages.logs", "FAIL", "stdio", OLD, "undeclared logging", "hello"),
]
SOUND = [
    ("stdio", OLD, app(item=csp(connectDomains=["https://*.a.invalid:8443"]))),
    ("stdio", NEW, "has subscriptions"),
    *(("stdio", revision) for revision in REVISIONS),
    *((kind, revision) for kind in ("http", "oauth") for revision in REVISIONS[1:]),
]


@pytest.mark.parametrize("row", FLAWS, ids=lambda row: f"{row[0]}, {row[2]}, {row[4][:30]}")
@pytest.mark.slow
def test_a_flaw_is_found_by_its_check_alone(row):
    id, status, kind, revision, flaw, words, *others = row
    found = verdicts(kind, revision, flaw)
    others += ["protocol.opens"] if kind == "no token" else []
    assert complaints(found).keys() == {id, *others}, [found[other].message for other in complaints(found)]
    assert found[id].status == status
    assert words in found[id].message
    assert "\n  Fix: " in found[id].message


@pytest.mark.parametrize("server", SOUND, ids=", ".join)
def test_a_sound_server_gets_no_complaint(server):
    found = verdicts(*server)
    assert [found[id].message for id in complaints(found)] == []


def test_each_check_has_a_server_that_fails_it_and_one_that_passes_it():
    ids = [check.id for check in CHECKS]
    assert len(set(ids)) == len(ids) >= 40
    assert {row[0] for row in FLAWS} == set(ids)
    assert {id for server in SOUND for id, verdict in verdicts(*server).items() if verdict.status == "PASS"} == set(ids)


@pytest.mark.parametrize(
    ("kind", "revision", "flaw"),
    [
        ("stdio", "2025-06-18", argument({"items": [{}]})),  # no dialect was the default then
        (
            "stdio",
            OLD,
            tool(
                {
                    "$schema": "http://json-schema.org/draft-07/schema#",
                    "properties": {"a": {"type": "array", "items": [{}]}},
                }
            ),
        ),
        ("stdio", OLD, argument({"pattern": r"^(?!\.)[\w.\-]+$"})),
        ("stdio", OLD, argument({"default": {"type": "array", "$ref": "x"}}, "anyOf")),
        ("stdio", OLD, tool(description="\U0001f3f4\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f")),
        ("http", "2025-06-18", "origin is 400"),
        ("stdio", NEW, "tells eras by date"),
        ("stdio", "2025-03-26", CHANGE),
        ("stdio", OLD, says("vendor/hello", id="mine")),
        ("stdio", NEW, "takes no _meta for the older era"),
        ("stdio", NEW, "looks at the first revision only"),
        ("http", NEW, "refuses the revision first"),
        ("http", NEW, "also speaks 2025-03-26"),
        ("http", NEW, "calls are 403"),
        ("stdio", OLD, "unknown tool is a result"),
        ("stdio", OLD, "-32601: Not found: {}"),
        ("stdio", OLD, "-32601: Unknown tool"),
    ],
    ids=lambda value: value[:30],
)
def test_what_only_looks_wrong_passes(kind, revision, flaw):
    assert complaints(verdicts(kind, revision, flaw)) == {}


def test_a_server_of_both_eras_may_go_by_the_rules_of_an_older_header():
    assert verdicts("http", NEW, "also speaks 2025-11-25")["http.version-header"].status == "PASS"


def test_a_program_that_only_floods_stdout_passes_nothing():
    found = judge(Target(sys.executable, ["-S", "-c", "print('y\\n' * 1_000_000)"]))
    assert complaints(found) == {"protocol.opens": "FAIL", "stdio.clean-stdout": "FAIL"}
    assert "PASS" not in {verdict.status for verdict in found.values()}


def test_a_schema_that_we_cannot_read_is_neither_passed_nor_called_invalid():
    verdict = verdicts("stdio", OLD, tool({"$schema": "urn:theirs"}))["tools.valid-schemas"]
    assert verdict.status == "FAIL"
    assert verdict.message.startswith("tools.valid-schemas could not be judged.")


def test_an_http_error_for_a_call_shows_nothing_about_the_method():
    assert verdicts("http", OLD, "calls are 502")["capabilities.tool-calls"].message.startswith(
        "capabilities.tool-calls could not be judged."
    )
    assert verdicts("http", NEW, "calls are 403")["capabilities.tool-calls"].status == "SKIP"


@pytest.mark.slow
def test_a_slow_server_of_both_eras_is_judged_in_one_of_them():
    found = verdicts("stdio", NEW, "starts slowly, and speaks both eras")
    assert complaints(found) == {}
    assert found["protocol.required-meta"].status == "PASS"


def test_our_limit_on_pages_is_named_as_ours(monkeypatch):
    for module in ("checks.probe", "client.cursors"):
        monkeypatch.setattr(f"RobotMCPLibrary.{module}.MAX_PAGES", 5)
    assert verdicts("stdio", OLD, "always another page")["pagination.ends"].message == (
        "pagination.ends could not be judged. The checks read at most 5 pages, and tools/list has more."
    )


def test_a_short_rate_limit_is_waited_out():
    assert complaints(verdicts("http", NEW, "busy once")) == complaints(verdicts("http", NEW))


def test_a_rate_limit_is_neither_a_pass_nor_called_a_breach():
    found = verdicts("http", NEW, "busy")
    assert found["http.origin"].status == "FAIL"
    assert found["http.origin"].message.startswith("http.origin could not be judged.")


def test_with_no_token_authorization_is_checked_and_the_rest_is_not_passed():
    found = verdicts("no token", NEW)
    assert complaints(found) == {"protocol.opens": "FAIL"}
    assert {id.partition(".")[0] for id, verdict in found.items() if verdict.status == "PASS"} == {"auth"}


def test_a_refused_token_fails():
    with flawed_server.serving(OLD, protected=True) as (url, _):
        found = judge(Target(url, headers={"Authorization": "Bearer expired-token"}))
    assert complaints(found) == {"protocol.opens": "FAIL"}
    assert "HTTP 401" in found["protocol.opens"].message


@pytest.mark.parametrize(
    ("url", "server", "allowed"),
    [
        ("https://login.example/x", "https://mcp.example/mcp", True),
        ("http://localhost:2/x", "http://127.0.0.1:1/mcp", True),
        ("http://staging:2/x", "http://staging:1/mcp", True),
        ("https://localhost:2/x", "https://mcp.example/mcp", False),
        ("https://127.1/x", "https://mcp.example/mcp", False),
        ("https://192.0.2.1/x", "https://mcp.example/mcp", False),
        ("http://login.example/x", "https://mcp.example/mcp", False),
        ("file:///x", "http://127.0.0.1:1/mcp", False),
    ],
)
def test_which_addresses_a_server_may_name(url, server, allowed):
    assert may_fetch(url, server) is allowed


def test_choosing_checks():
    def ids(only=(), skip=()):
        return [check.id for check in runner.select(only, skip)]

    assert ids(["stdio, tools.u*"], ["stdio.exits"]) == ["protocol.opens", "tools.unique", "stdio.clean-stdout"]
    with pytest.raises(UsageError, match=r"No check matches 'tools\.uniqe'\. Did you mean 'tools\.unique'"):
        ids(skip=["tools.uniqe"])
    with pytest.raises(UsageError, match="No check is left"):
        ids(skip=["*"])
