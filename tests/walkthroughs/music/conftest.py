import subprocess
import sys

import pytest
from harness import ROOT


@pytest.fixture(scope="module")
def site():
    """The address of a stand-in that was started as by hand."""
    command = [sys.executable, "-m", "fakes.music_site", "--port", "0"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(word for word in process.stdout.readline().split() if word.startswith("http://"))
        finally:
            process.terminate()
