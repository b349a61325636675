"""`rfmcp init`: writes a starter project for a server into the current folder."""

import argparse
import asyncio
import contextlib
import os
import time
from pathlib import Path
from typing import TYPE_CHECKING

from ..errors import Failure, UsageError
from ..masking import secrets
from . import server

if TYPE_CHECKING:
    from ..checks.verdict import Verdict
    from ..client.connection import Connection
    from ..contracts.contract_file import Contract

# A default that is the time of day differs only once the clock has moved on.
_CLOCK_TICK_SECONDS = 1.0


def add_to(commands: "argparse._SubParsersAction[argparse.ArgumentParser]") -> None:
    parser = commands.add_parser(
        "init",
        usage=server.USAGE,
        help="write a starter project for a server",
        description="Writes a suite, a keyword for each tool, and a contract into the current folder. "
        "It calls none of the server's tools, overwrites nothing, and stores nothing that looks like a secret.",
    )
    server.add_options(parser)
    parser.add_argument("--name", help="what to name the files after (default: the server's name)")
    parser.add_argument(
        "--from", dest="recording", type=Path, metavar="FILE", help="also write a test from this recording"
    )
    parser.set_defaults(run=run)


def run(options: argparse.Namespace) -> int:
    from ..authoring import starter, storing
    from ..authoring.recorded import fitting, session
    from ..contracts import capture, contract_file
    from ..keywords.library import keywords
    from ..runtime import loop
    from .init_connecting import Writer, suspected_values

    if options.name is not None and not (options.name.isascii() and starter.title(options.name)):
        raise UsageError("--name takes ASCII letters and digits.")
    recording = fitting.read(options.recording) if options.recording else None
    target = server.target_of(options)
    connection, seconds = server.connection_to(target, options)
    writer = Writer(target, options)
    connecting = writer.connecting()
    given = suspected_values(target)
    first, second, verdicts = loop.run(_study(connection, seconds))
    contract, secret_paths, varying_paths = storing.to_store(first, second, given, seconds)
    given_name = options.name or str(connection.server_info.get("name", ""))
    name = starter.title(secrets.mask_known(given_name)[:40]) or "Server"
    stem = name.lower().replace(" ", "_")
    failing = [id for id, verdict in verdicts.items() if verdict.status == "FAIL"]
    taken = [*keywords(), *_standard_keywords()]
    origin = contract_file.Origin.of(connection.revision, connection.capabilities)
    added = None
    advice: list[str] = []
    if recording:
        advice = fitting.cautions(recording, connection.server_info, first)
        revision = None if options.protocol else connection.revision
        added, more_advice = session.test_from(recording, first, revision, storing.masking_of(given, first))
        advice += more_advice
        connecting.takes_options = bool(added.options)
    files = {
        f"{stem}.robot": starter.suite(name, stem, failing, sorted({*varying_paths, *secret_paths}), added),
        f"{stem}.resource": starter.resource(name, connecting, contract["tools"], taken),
        f"{stem}.contract.json": contract_file.render(contract, origin),
    }
    _create(files)
    print(f"Wrote {', '.join(files)}.")
    if failing:
        print(f"The suite skips the checks that the server fails: {', '.join(failing)}. See: rfmcp check")
    if varying_paths:
        print("The suite ignores these parts of the contract, which differed between two connections:")
        for path in varying_paths:
            print(f"  {secrets.quote(path)}")
    if secret_paths:
        print("These parts of the contract show a secret, or what may be one. It isn't stored, and they are ignored:")
        for path in secret_paths:
            print(f"  {secrets.quote(path)}")
    caution = capture.caution(contract)
    if caution:
        print(caution)
    for variable, what in writer.needed.items():
        print(f"Set the environment variable {variable} to {what}. It is not stored.")
    if options.state:
        print(f"The suite signs in with {options.state}. Keep that file out of version control.")
    for line in advice:
        print(secrets.mask(line))
    print(f"Run it: robot -d results {stem}.robot")
    return 0


async def _study(connection: "Connection", seconds: float) -> tuple["Contract", "Contract", dict[str, "Verdict"]]:
    """Takes the contract and runs the checks, as the suite will. Then it connects anew, for a second contract."""
    from ..checks import runner
    from ..checks.probe import Probe
    from ..contracts import capture

    try:
        await connection.open(seconds)
        contract = await capture.take(connection, seconds)
        taken_at = time.monotonic()
        verdicts = await runner.run(runner.select(), Probe(connection, seconds))
        await asyncio.sleep(taken_at + _CLOCK_TICK_SECONDS - time.monotonic())
        await connection.open(seconds)
        later_contract = await capture.take(connection, seconds)
    except BaseException as error:
        server.add_login_advice(error)
        with contextlib.suppress(Failure):
            await connection.close()
        raise
    await connection.close()
    return contract, later_contract, verdicts


def _create(files: dict[str, str]) -> None:
    """Writes all of the files, or none of them."""
    existing = [name for name in files if os.path.lexists(name)]
    if existing:
        raise UsageError(f"Nothing was written, as this folder has {', '.join(existing)}. Choose another --name.")
    with contextlib.ExitStack() as undo:
        for name, text in files.items():
            try:
                with Path(name).open("xb") as file:
                    undo.callback(Path(name).unlink)
                    file.write(text.encode())
            except OSError as error:
                raise UsageError(f"Nothing was written, as '{name}' can't be: {error.strerror}.") from None
        undo.pop_all()


def _standard_keywords() -> list[str]:
    """A resource's keyword hides a library's, so `Create Directory` in a setup would go to the server."""
    from robot.libdoc import LibraryDocumentation

    libraries = ("BuiltIn", "Collections", "DateTime", "OperatingSystem", "Process", "String", "XML")
    return [keyword.name for library in libraries for keyword in LibraryDocumentation(library).keywords]
