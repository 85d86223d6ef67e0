"""The module as a guest of a long-lived program, with threads and workers."""

import multiprocessing
import os
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import pytest
from conftest import run_python

import pinch_pomdp as pinch

solve_briefly = partial(pinch.solve, gap=0, max_iterations=4)


def outcome(result):
    return result.lower, result.upper, result.policy


def resident_megabytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def test_threads_give_the_same_as_one(hard):
    with ThreadPoolExecutor(4) as pool:
        outcomes = list(map(outcome, pool.map(solve_briefly, [hard] * 8)))
    assert outcomes == [outcome(solve_briefly(hard, threads=1))] * 8


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_workers_give_the_same_as_one(hard, start):
    alone = outcome(solve_briefly(hard))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)  # Of forking beside BLAS's threads.
        with multiprocessing.get_context(start).Pool(2) as pool:
            results = pool.map_async(solve_briefly, [hard] * 4).get(60)
            actions = pool.map_async(alone[2].action, [hard.start]).get(60)
    assert list(map(outcome, results)) == [alone] * 4
    assert actions == [alone[2].action(hard.start)]


def test_solves_leave_nothing_behind(tiger):
    def solve_often(count):
        for _ in range(count):
            pinch.solve(tiger, gap=1).policy.action([0.5, 0.5])
        return resident_megabytes(), len(os.listdir("/proc/self/task"))

    megabytes, threads = solve_often(100)
    later_megabytes, later_threads = solve_often(300)
    assert later_megabytes < megabytes + 2 and later_threads <= threads + os.cpu_count()


def test_python_may_exit_while_a_daemon_solves():
    assert run_python("""
        import sys, threading
        import numpy as np
        import pinch_pomdp as pinch

        draw = np.random.default_rng(0).dirichlet
        model = pinch.Model(draw([0.3] * 40, (4, 40)), draw([0.5] * 9, (4, 40)),
                            draw([1] * 40, 4), 0.99)
        running = threading.Event()
        settings = dict(gap=0, stop=running.set)
        threading.Thread(target=pinch.solve, args=[model], kwargs=settings, daemon=True).start()
        running.wait()
        print("scipy" in sys.modules, "gymnasium" in sys.modules)
    """) == "False False\n"
