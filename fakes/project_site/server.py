"""Serves the handlers over stdio: `python -m fakes.project_site.server`, with TWAPI_SERVER and TWAPI_TOKEN set."""

import argparse
import os

from .handlers import DELETING, READING, WRITING, create_server


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--read-only", action="store_true", help="serve only the tools that change nothing")
    parser.add_argument("--allow-delete", action="store_true", help="serve the tools that delete, unless read-only")
    options = parser.parse_args()
    missing = [name for name in ("TWAPI_SERVER", "TWAPI_TOKEN") if not os.environ.get(name)]
    if missing:
        parser.error(f"set {' and '.join(missing)}")
    tools = list(READING)
    if not options.read_only:
        tools += [*WRITING, *(DELETING if options.allow_delete else ())]
    create_server(os.environ["TWAPI_SERVER"], os.environ["TWAPI_TOKEN"], tools).run()


if __name__ == "__main__":
    main()
