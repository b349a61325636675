"""Writes suites from sessions that a test spells out, and runs them against a server that plays another one."""

import json
import sys
from pathlib import Path

from harness import run_robot

from RobotMCPLibrary.authoring import starter
from RobotMCPLibrary.authoring.cells import cell
from RobotMCPLibrary.authoring.recorded import session
from RobotMCPLibrary.servers.recordings.entries import Recorded, Recording, essential_params

SERVER = Path(__file__).with_name("scripted_server.py")
TEST = "Server Repeats The Recorded Session"


def text(*texts):
    return {"content": [{"type": "text", "text": one} for one in texts]}


def data(value):
    return text(json.dumps(value)) | {"structuredContent": value}


def refusal(message):
    return text(message) | {"isError": True}


def call(tool, arguments, result=None, **more):
    result = text(result) if isinstance(result, str) else result
    return Recorded("tools/call", essential_params({"name": tool, "arguments": arguments}), result, **more)


def read(uri, content):
    return Recorded("resources/read", {"uri": uri}, {"contents": [{"uri": uri, "text": content}]})


def contract_of(calls, schemas=None):
    """Each tool declares the types that it is first called with, unless `schemas` has its arguments."""
    types = {str: "string", int: "integer", float: "number", bool: "boolean", list: "array", dict: "object"}
    tools = {}
    for one in reversed(calls):
        if one.method == "tools/call" and one.name != "unlisted":
            properties = {name: {"type": types.get(type(value), "null")} for name, value in one.arguments.items()}
            schema = {"type": "object", "properties": (schemas or {}).get(one.name, properties)}
            tools[one.name] = {"name": one.name, "inputSchema": schema}
    prompts = [
        {"name": one.name, "arguments": [{"name": name} for name in one.arguments]}
        for one in calls
        if one.method == "prompts/get" and not one.error
    ]
    return {"tools": list(tools.values()), "prompts": prompts}


def written_from(calls, contract=None):
    return session.test_from(Recording({}, calls), contract or contract_of(calls), None, lambda text: text)[0]


def rows_from(calls, contract=None):
    return "\n".join(written_from(calls, contract).body)


def add_suite(folder, name, recorded, played, schemas=None):
    contract = contract_of(recorded, schemas)
    script = [{key: getattr(one, key) for key in ("method", "params", "result", "error")} for one in played]
    (folder / f"{name}.json").write_text(json.dumps({"calls": script, **contract}))
    command = [cell(sys.executable), cell(str(SERVER)), f"${{CURDIR}}/{name}.json"]
    connecting = starter.Connecting(["Connect To MCP Server", *command])
    suite = starter.suite("Scripted", name, [], [], written_from(recorded, contract))
    (folder / f"{name}.resource").write_text(starter.resource("Scripted", connecting, [], []), encoding="utf-8")
    (folder / f"{name}.robot").write_text(suite, encoding="utf-8")


def run_all(folder, *args, env=None):
    """Returns the run, and each suite's recorded test by the name of its file."""
    run = run_robot(folder, "-v", "ALLOW_CHANGES:True", "-t", TEST, *args, ".", env=env)
    return run, {test.source.stem: test for test in run.result.suite.all_tests}
