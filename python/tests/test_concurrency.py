"""Threads, forks and Ctrl-C. What could hang runs in a process of its own."""

import subprocess
import sys
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from graphs import accumulator, subtraction

import tosa_assay


def run_script(text):
    start = "import os, signal, threading, time, numpy as np, tosa_assay, graphs\n"
    done = subprocess.run(
        [sys.executable, "-B", "-W", "ignore", "-c", start + textwrap.dedent(text)],
        cwd=Path(__file__).parent,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_threads_share_a_model():
    model = tosa_assay.load(subtraction("?xi32"))

    def is_right(seed):
        a, b = np.random.default_rng(seed).integers(1000, size=(2, 1 + seed % 7 * 9000), dtype="i4")
        return np.array_equal(model.run(a, b)[0], a - b)

    with ThreadPoolExecutor(6) as pool:
        assert all(pool.map(is_right, range(300)))


def test_runs_with_variables_take_turns():
    model = tosa_assay.load(accumulator(20000))
    ones = np.ones(20000, np.float32)
    with ThreadPoolExecutor(6) as pool:
        totals = sorted(pool.map(lambda _: model.run(ones)[0][-1], range(300)))
    assert totals == list(range(2, 302))


def test_ctrl_c_stops_a_run():
    # The timer's thread can send the signal only if the run has let go of the GIL.
    script = """
        model = tosa_assay.load(graphs.ENDLESS_LOOP, max_iterations=2**62)
        signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
            model.run(True)
        except KeyboardInterrupt:
            print("stopped, and then", model.run(False)[0])
    """
    assert run_script(script) == "stopped, and then False\n"


def test_python_can_exit_while_a_thread_runs():
    script = """
        model = tosa_assay.load(graphs.ENDLESS_LOOP, max_iterations=2**62)
        def repeat():
            while True:
                model.run(False)
        threading.Thread(target=model.run, args=(True,), daemon=True).start()
        threading.Thread(target=repeat, daemon=True).start()
        time.sleep(0.1)
        print("done")
    """
    assert run_script(script) == "done\n"


def test_a_child_of_fork_can_use_and_free_a_model():
    script = """
        size = 1_000_000
        x = np.ones(size, np.float32)
        idle = tosa_assay.load(graphs.subtraction(f"{size}xf32"), threads=3)
        unused = tosa_assay.load(idle, threads=3)
        busy = tosa_assay.load(graphs.accumulator(size), threads=3)
        idle.run(x, x), unused.run(x, x)
        def repeat():
            while True:
                busy.run(x)
        threading.Thread(target=repeat, daemon=True).start()
        for _ in range(5):
            if (child := os.fork()) == 0:
                before = busy.variables["total"]
                right = (busy.run(x)[0] == before + 1).all() and (idle.run(x * 3, x)[0] == 2).all()
                del idle, unused
                os._exit(0 if right else 1)
            print(os.waitpid(child, 0)[1], end="")
    """
    assert run_script(script) == "00000"
