"""The e2e, tools and proxy walkthroughs, with their site, browser and proxy."""

from ..rows import Python, Row


def _whole_run(label: str, module: str, *options: str) -> Python:
    code = f"""
        import runpy, sys
        sys.argv[1:] = [*{options!r}, *(f"{{ROOT}}/suites/{{name}}" for name in ("e2e", "tools", "proxy"))]
        runpy.run_module({module!r}, run_name="__main__")
    """
    return Python(label, code)


ROWS = [
    Row(
        "walkthroughs",
        "All three suites, in one process (the aim is under 45 s) and in two. Memory is the first process's only",
        _whole_run("robot", "robot"),
        _whole_run("pabot", "pabot.pabot", "--processes", "2", "--no-pabotlib"),
    )
]
