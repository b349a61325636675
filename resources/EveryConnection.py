"""Runs each test of the importing suite once for every transport and era, as ${TRANSPORT} and ${REVISION}."""

import itertools

from robot import running
from robot.api.deco import library
from robot.libraries.BuiltIn import BuiltIn

TRANSPORTS = ("stdio", "HTTP")
REVISIONS = ("2025-11-25", "2026-07-28")


@library(scope="SUITE", listener="SELF")
class EveryConnection:
    def start_suite(self, suite: running.TestSuite, result: object) -> None:
        suite.tests = [
            test.copy(name=f"{test.name} ({transport}, {revision})", tags=[*test.tags, transport, revision])
            for test, transport, revision in itertools.product(suite.tests, TRANSPORTS, REVISIONS)
        ]

    def start_test(self, test: running.TestCase, result: object) -> None:
        for name, values in (("TRANSPORT", TRANSPORTS), ("REVISION", REVISIONS)):
            BuiltIn().set_test_variable(f"${{{name}}}", next(value for value in values if value in test.tags))
