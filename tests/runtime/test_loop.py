import asyncio
import sys
import threading
import time

import pytest
from robot.errors import ExecutionFailed, TimeoutExceeded

from RobotMCPLibrary.runtime import loop


def fail_with(error):
    def job():
        raise error

    return job


def test_a_job_runs_on_the_waiting_thread_and_may_wait_itself():
    def job():
        return threading.current_thread(), loop.run(asyncio.sleep(0, "inner"))

    assert loop.run(loop.on_keyword_thread(job)) == (threading.current_thread(), "inner")


@pytest.mark.parametrize("error", [ExecutionFailed("signal", exit=True), TimeoutExceeded("timeout")])
def test_an_interruption_in_a_job_reaches_the_keyword_whatever_the_work_catches(error):
    ended = threading.Event()

    async def work():
        try:
            await loop.on_keyword_thread(fail_with(error))
        except Exception:
            await asyncio.sleep(300)
        finally:
            ended.set()

    with pytest.raises(type(error)) as raised:
        loop.run(work())
    assert raised.value is error
    assert ended.wait(30)


def test_the_loop_survives_a_task_that_exits():
    async def work():
        sys.exit(3)

    with pytest.raises(SystemExit):
        loop.run(work())
    assert loop.submit(asyncio.sleep(0, "alive")).result(30) == "alive"


def test_a_deadline_stands_still_while_a_job_runs():
    async def work():
        expired = asyncio.Event()
        loop.Deadline(0.3, expired.set)
        await loop.on_keyword_thread(lambda: time.sleep(0.6))
        early = expired.is_set()
        await asyncio.wait_for(expired.wait(), 30)
        return early

    assert loop.run(work()) is False
