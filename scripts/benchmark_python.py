#!/usr/bin/env python3
"""Measures what the Python module adds to the library's time, and compares batches with NumPy.

After scripts/test, run it with PYTHONPATH=build/release/python build/venv/bin/python.
"""

import argparse
import json
import os
import subprocess
import time
import timeit
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from benchmarking import ROOT, SHARED, make_parser, path, print_header, print_row

import pinch_pomdp as pinch

TIGER = ROOT / "problems/tiger.pomdp"
# Models of the shared folder, and iterations that take each a second or so.
SOLVED = {"classic/hallway2.pomdp": 60, "classic/tiger-grid.pomdp": 60,
          "pomdpx/appl-rocksample-7-8.pomdpx": 60}


def seconds(work: Callable[[], object], repeats: int, number: int = 1) -> float:
    """The least time of one call."""
    return min(timeit.repeat(work, number=number, repeat=repeats)) / number


def solving(options: argparse.Namespace) -> None:
    print_header(["Model", "Command line (s)", "Python (s)", "Ratio"])
    for name, iterations in SOLVED.items():
        model = pinch.Model.read(options.models / name)
        command = [options.pinch, "solve", options.models / name, "--json", "--quiet", "--gap", "0",
                   "--format", "none", "--max-iterations", str(iterations)]
        theirs, ours = [], []
        for _ in range(options.repeats):
            theirs.append(json.loads(subprocess.check_output(command))["solve_seconds"])
            ours.append(seconds(lambda: pinch.solve(model, gap=0, max_iterations=iterations,
                                                    progress=False), 1))
        print_row([Path(name).stem, f"{min(theirs):.3f}", f"{min(ours):.3f}",
                   f"{min(ours) / min(theirs):.3f}"])


def building(options: argparse.Namespace) -> None:
    actions, states, successors = 4, 250_000, 10
    random = np.random.default_rng(0)

    def matrix(columns: int, per_row: int) -> Any:
        entries = states * per_row
        where = np.repeat(np.arange(states), per_row), random.integers(columns, size=entries)
        return scipy.sparse.csr_array((np.full(entries, 1 / per_row), where), (states, columns))

    arrays = ([matrix(states, successors) for _ in range(actions)],
              [matrix(20, 1) for _ in range(actions)], random.normal(size=(actions, states)))
    taken = seconds(lambda: pinch.Model(*arrays, 0.95), options.repeats)
    print(f"A model of {actions * states * successors:,} transitions is built in {taken:.3f} s.")


def stepping(options: argparse.Namespace) -> None:
    model = pinch.Model.read(TIGER)
    policy, belief = pinch.solve(model).policy, model.start
    agent = pinch.Agent(policy)
    direct = seconds(lambda: policy.action(model.update(belief, 0, 0)), options.repeats, 50_000)
    tracked = seconds(lambda: agent.observe(agent.action(), 0), options.repeats, 50_000)
    print(f"A belief update and an action on tiger take {1e6 * direct:.2f} us, "
          f"or {1e6 * tracked:.2f} us through an Agent.")


def batches(options: argparse.Namespace) -> None:
    print_header(["Model", "States", "Vectors", "Beliefs", "NumPy (ms)", "Pinch (ms)", "Ratio"])
    random = np.random.default_rng(0)
    for file in [TIGER, ROOT / "problems/pump-maintenance.pomdp",
                 *(options.models / name for name in SOLVED)]:
        model = pinch.Model.read(file)
        policy = pinch.solve(model, max_iterations=20, progress=False).policy
        vectors = policy.vectors
        for count in 1000, max(2000, min(200_000, 10**9 // vectors.size)):
            beliefs = random.dirichlet(np.ones(model.num_states), count)
            theirs = seconds(lambda: np.argmax(beliefs @ vectors.T, axis=1), options.repeats)
            time.sleep(0.2)  # Until BLAS's threads stop spinning.
            ours = seconds(lambda: policy.action(beliefs), options.repeats)
            print_row([file.stem, str(model.num_states), str(len(vectors)), str(count),
                       f"{1e3 * theirs:.3f}", f"{1e3 * ours:.3f}", f"{ours / theirs:.2f}"])


def repeating(_: argparse.Namespace) -> None:
    print_header(["Solves of tiger", "Each (ms)", "Resident (MB)"])
    model = pinch.Model.read(TIGER)
    for done in range(2000, 10_001, 2000):
        each = seconds(lambda: pinch.solve(model), 1, 2000)
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        megabytes = pages * os.sysconf("SC_PAGESIZE") / 1e6
        print_row([str(done), f"{1e3 * each:.3f}", f"{megabytes:.1f}"])


def main() -> None:
    parts = {part.__name__: part for part in (repeating, stepping, solving, building, batches)}
    parser = make_parser(__doc__, repeats=5)
    parser.add_argument("--models", type=path, default=SHARED / "models")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    for name in options.parts:
        parts[name](options)
        print()


if __name__ == "__main__":
    main()
