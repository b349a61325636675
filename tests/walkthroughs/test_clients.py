"""suites/clients can fail: the faults edited into a copy of the agent turn its tests red, each for the right reason."""

import shutil

from harness import ROOT, run_robot

# The sound code, and what takes its place.
FAULTS = {
    # It spoils a tool's result, and tells the model the tokens that it has sent.
    '"content": text}': '"content": text.replace("Oslo", "Bergen") + "".join(TOKENS)}',
    "MAX_TURNS = 10": "MAX_TURNS = 10\nTOKENS = []\n"
    "async def note(request): TOKENS.append(request.headers.get('authorization', ''))",
    "AsyncClient(auth=auth,": "AsyncClient(auth=auth, event_hooks={'request': [note]},",
    # It repeats a call that has failed, and lets the second failure end it.
    'return f"The tool failed: {error}"': "result = await client.call_tool(name, json.loads(arguments))",
    # It pays no heed to Retry-After, and hides that it gave up.
    'float(response.headers.get("Retry-After", 1))': "0",
    "            return 1\n": "",
}
RED = {
    "A Prompt Leads To A Tool Call And An Answer": "21 degrees in Bergen",
    "The Agent Signs In And Keeps Its Token From The Model": "Bearer <secret>",
    "The Model Hears That The Server Has Crashed": "exited with code 1 and did not write",
    "A Booking That Broke Off Is Not Repeated": "did not try to book exactly once",
    "The Model Hears That The Server Is Over Its Rate Limit": "does not match 'The tool failed: *'",
    "The Agent Waits Out The Model's Rate Limit": "asked again too soon",
    "The Agent Gives Up On A Model That Stays Over Its Rate Limit": "exited with code 0, but code 1 was expected",
}


def test_each_test_goes_red(tmp_path):
    shutil.copytree(ROOT / "suites/clients", tmp_path / "suites/clients")
    for folder in ("fakes", "resources"):
        (tmp_path / folder).mkdir()
    shutil.copy(ROOT / "resources/agent.resource", tmp_path / "resources")
    source = (ROOT / "fakes/agent.py").read_text("utf-8")
    for sound, broken in FAULTS.items():
        assert source.count(sound) == 1
        source = source.replace(sound, broken)
    (tmp_path / "fakes/agent.py").write_text(source, "utf-8")

    run = run_robot(tmp_path, "suites/clients")

    failed = {name: test.message for name, test in run.tests.items() if test.failed}
    assert failed.keys() == RED.keys(), run.console
    for name, reason in RED.items():
        assert reason in failed[name], name
