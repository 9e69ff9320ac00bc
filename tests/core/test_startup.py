import platform
import subprocess
import sys

import pytest

THREADS_ALLOCATE = """
import ctypes, threading
from botross.core import startup

startup.begin()
together = threading.Barrier(4)
threads = [threading.Thread(target=lambda: (bytearray(50_000), together.wait())) for _ in range(4)]
for step in (threading.Thread.start, threading.Thread.join):
    list(map(step, threads))
ctypes.CDLL(None).malloc_stats()
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other allocators have no such arenas")
@pytest.mark.parametrize(("asked", "heaps"), [(None, 1), ("3", 3)])
def test_threads_share_one_heap_unless_the_user_asks_for_more(monkeypatch, asked, heaps):
    monkeypatch.delenv("MALLOC_ARENA_MAX", raising=False)
    if asked:
        monkeypatch.setenv("MALLOC_ARENA_MAX", asked)
    report = subprocess.run([sys.executable, "-c", THREADS_ALLOCATE], capture_output=True, text=True, check=True).stderr
    assert report.count("Arena ") == heaps


SETTLES = """
import atexit, gc
from botross.core import startup

atexit.register(lambda: print(gc.get_freeze_count()))
startup.settle()
print(gc.get_freeze_count())
"""


def test_a_server_leaves_nothing_frozen_for_extensions_to_report_as_leaks():
    serving, leaving = map(int, subprocess.check_output([sys.executable, "-c", SETTLES]).split())
    assert serving > leaving == 0


EXITS = """
import atexit, sys, threading, time
from botross.core import startup

with startup.quick_exit():
    atexit.register(print, "handler")
    threading.Thread(target=lambda: (time.sleep(0.05), print("thread"))).start()
    sys.exit(int(sys.argv[1]))
"""


@pytest.mark.parametrize("code", [0, 3])
def test_a_quick_exit_loses_no_output_and_keeps_its_code(monkeypatch, code):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    run = subprocess.run([sys.executable, "-c", EXITS, str(code)], capture_output=True, text=True)
    assert (run.returncode, run.stdout.split()) == (code, ["thread", "handler"])
