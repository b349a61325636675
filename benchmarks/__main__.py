"""Times whole runs side by side, and prints a table. Exits with 1 if a target is missed, and 2 if a run fails."""

import argparse
import compileall
import importlib
import os
import pkgutil
import platform
import sys
from dataclasses import replace
from importlib.metadata import version

from scripts.environments import ROOT

from . import table, workloads
from .measure import RunFailed, measure
from .rows import Row

PAGE = ROOT / "docs" / "performance.md"
START, END = "<!-- results -->\n", "<!-- end of results -->"


def topics() -> dict[str, tuple[str, list[Row]]]:
    """Returns each workload module's heading and rows, by its name. The comparison with the peer comes first."""
    names = sorted((module.name for module in pkgutil.iter_modules(workloads.__path__)), key=lambda n: n != "peer")
    modules = {name: importlib.import_module(f"{workloads.__name__}.{name}") for name in names}
    return {name: ((m.__doc__ or name).splitlines()[0].rstrip("."), m.ROWS) for name, m in modules.items()}


def subset(rows: list[Row], names: list[str]) -> list[Row]:
    """Returns the named rows. The target of the mean is for all of a topic's rows, so these aren't held to it."""
    return [replace(row, in_mean=False) for row in rows if row.name in names]


def conditions(repeats: int) -> str:
    return (
        f"Medians of {repeats} on {platform.system()} {platform.machine()} with {os.cpu_count()} cores: Python "
        f"{platform.python_version()}, Robot Framework {version('robotframework')}, mcp {version('mcp')}."
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("names", nargs="*", help="rows or workload modules (default: all)")
    parser.add_argument("--repeats", type=int, default=5, help="runs of each side (default: 5)")
    parser.add_argument("--list", action="store_true", help="list the rows")
    parser.add_argument("--write", action="store_true", help="put the results of all rows into docs/performance.md")
    options = parser.parse_args()
    known = topics()
    if options.list:
        print("\n".join(f"{name:13} {row.name:21} {row.title}" for name, (_, rows) in known.items() for row in rows))
        return 0
    row_names = {row.name for _, rows in known.values() for row in rows}
    unknown = set(options.names) - known.keys() - row_names
    if unknown:
        parser.error(f"there is no row or module {', '.join(sorted(unknown))}: see --list")
    if options.repeats < 1 or (options.write and options.names):
        parser.error("--repeats must be 1 or more, and --write takes no names")

    # pip has compiled everything else, on both sides.
    compileall.compile_dir(ROOT / "RobotMCPLibrary", quiet=1)
    sections = [conditions(options.repeats)]
    met = True
    failed = False
    for name, (heading, rows) in known.items():
        results = []
        is_whole_topic = not options.names or name in options.names
        for row in rows if is_whole_topic else subset(rows, options.names):
            print(f"Measuring {row.name} ...", file=sys.stderr, flush=True)
            try:
                results.append(table.Result(row, *measure(row, options.repeats)))
            except RunFailed as error:
                print(f"{row.name}: {error}", file=sys.stderr)
                failed = True
        if results:
            sections.append(table.section(heading, results))
            met &= table.all_met(results)
    report = "\n\n".join(sections)
    print(report)
    if options.write and not failed:
        page = PAGE.read_text("utf-8")
        PAGE.write_text(f"{page[: page.index(START)]}{START}{report}\n{page[page.index(END) :]}", "utf-8")
    if failed:
        return 2
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
