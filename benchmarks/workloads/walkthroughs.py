"""The e2e, tools and proxy walkthroughs, with their site, browser and proxy."""

from ..rows import Python, Row


def _whole_run(label: str, *command: str) -> Python:
    code = f"""
        import subprocess, tempfile
        with tempfile.TemporaryDirectory() as output:
            suites = [f"{{ROOT}}/suites/{{name}}" for name in ("e2e", "tools", "proxy")]
            subprocess.run([PYTHON, "-m", *{command!r}, "--outputdir", output, *suites], cwd=output, check=True)
    """
    return Python(label, code)


ROWS = [
    Row(
        "walkthroughs",
        "All three suites, in one process (the aim is under 45 s) and in two",
        _whole_run("robot", "robot"),
        _whole_run("pabot", "pabot.pabot", "--processes", "2", "--no-pabotlib"),
    )
]
