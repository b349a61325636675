"""Keywords that run instant.py over HTTP, for either library's suite."""

import subprocess

from robot.libraries.BuiltIn import BuiltIn


class InstantHttp:
    ROBOT_LIBRARY_SCOPE = "SUITE"

    def start_instant_server(self, *command):
        """Sets ${URL}."""
        self._process = subprocess.Popen([*command, "--http", "0"], stdout=subprocess.PIPE, text=True)
        BuiltIn().set_suite_variable("$URL", self._process.stdout.readline().strip())

    def stop_instant_server(self):
        self._process.kill()
        self._process.communicate()
