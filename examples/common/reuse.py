"""A fork server whose children run many programs each.

fz-python forks for every program, and with a large library loaded that costs more than a program.
Here a child goes on until it has a finding or has run enough. So a finding is replayed in a clean
process, and one that was due to an earlier program is marked as flaky.
"""

import gc
import mmap
import os
import signal
import struct
import sys
import traceback
from collections.abc import Callable
from typing import NoReturn

CONTROL, STATUS = 198, 199  # see fz-target(5)
PROGRAMS_PER_CHILD = 100


def work(run: Callable[[], int], result: mmap.mmap) -> NoReturn:
    os.close(CONTROL)
    os.close(STATUS)
    for left in reversed(range(PROGRAMS_PER_CHILD)):
        try:
            status = run()
        except BaseException:
            traceback.print_exc()
            status = 1
        sys.stdout.flush()
        sys.stderr.flush()
        if status > 1 or not left:
            break
        result[0] = status
        signal.raise_signal(signal.SIGSTOP)
    os._exit(status)


def serve(run: Callable[[], int]) -> NoReturn:
    result = mmap.mmap(-1, 1)
    child = 0
    gc.freeze()
    os.write(STATUS, bytes(4))
    while os.read(CONTROL, 4):
        if child:
            os.kill(child, signal.SIGCONT)
        elif not (child := os.fork()):
            work(run, result)
        os.write(STATUS, struct.pack("i", child))
        status = os.waitpid(child, os.WUNTRACED)[1]
        if os.WIFSTOPPED(status):
            status = result[0] << 8
        else:
            child = 0
        os.write(STATUS, struct.pack("i", status))
    if child:
        os.kill(child, signal.SIGKILL)
    os._exit(0)
