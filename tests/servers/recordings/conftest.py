import contextlib

import pytest

from RobotMCPLibrary.masking import secrets
from RobotMCPLibrary.servers.recordings import recording_file
from RobotMCPLibrary.servers.recordings.recorder import Recorder


@pytest.fixture(autouse=True)
def no_secrets():
    secrets.forget()
    yield
    secrets.forget()


@pytest.fixture
def file(tmp_path):
    return tmp_path / "recordings" / "session.rec"


@pytest.fixture
def recording(serve, file):
    """`async with recording(transport, **config) as served` records a fake, as a run of its own would."""

    @contextlib.asynccontextmanager
    async def start(transport, adding=False, **settings):
        served = await serve(transport, **settings)
        recording_file._begun_by_this_process.clear()
        recorder = Recorder(file, adding=adding)
        served.front.record.observers.append(recorder)
        yield served
        recorder.close()

    return start
