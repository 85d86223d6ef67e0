#!/usr/bin/env python3
"""Prints what the online planners earn, with the search's share apart from the set-up's."""

import argparse
import csv
import json
import math
import re
import statistics
import tempfile
from pathlib import Path

from benchmarking import ROOT, make_parser, print_header, print_row, run

# A generated model, its planners, and their seconds for a step.
PLANNED = [
    ("tag", ["despot", "pomcp"], 0.02),
    ("rocksample 7 8", ["pomcp"], 0.02),
    ("rocksample 15 15", ["aems", "despot"], 0.1),
    ("rocksample 20 20", ["aems"], 0.1),
]
# An MDP, and the weight of the prior.
LEARNED = [("double-loop.mdp", 0.5), ("chain.mdp", 0.5), ("grid 5", 0.5), ("grid 5", 0.2)]


def model_file(name: str, options: argparse.Namespace, folder: Path) -> str:
    if name.endswith(".mdp"):
        return str(ROOT / "problems" / name)
    file = folder / ("model.pomdpx" if name.startswith("rocksample") else "model.pomdp")
    run([str(options.pinch), "generate", *name.split(), "-o", str(file)])
    return str(file)


def planned_row(name: str, agent: str, seconds: float, options: argparse.Namespace,
                folder: Path) -> list[str]:
    output, megabytes = run([
        str(options.pinch), "simulate", model_file(name, options, folder), "--agent", agent,
        "--step-time", str(seconds), "--episodes", str(options.repeats), "--threads", "1",
        "--seed", str(options.seed), "--json"])
    result = json.loads(output)
    return [name, f"`{agent}`", str(seconds), f"{result['mean']:.2f} +- {result['stderr']:.2f}",
            f"{result['setup_value']:.2f}", f"{result['mean'] - result['setup_value']:+.2f}",
            f"{result['load_seconds'] + result['setup_seconds']:.1f}", f"{megabytes:.0f}"]


def learned_row(name: str, prior: float, options: argparse.Namespace, folder: Path) -> list[str]:
    trace = folder / "trace.csv"
    output, _ = run([
        str(options.pinch), "simulate", model_file(name, options, folder), "--agent", "bamcp",
        "--steps", "1000", "--episodes", str(options.repeats), "--trace", str(trace),
        "--prior", str(prior), "--seed", str(options.seed), "--json"])
    totals = [0.0] * options.repeats
    with open(trace, newline="") as steps:
        for step in csv.DictReader(steps):
            totals[int(step["episode"])] += float(step["reward"])
    error = statistics.stdev(totals) / math.sqrt(len(totals))
    return [name, str(prior), f"{statistics.mean(totals):.1f} +- {error:.1f}",
            f"{json.loads(output)['simulate_seconds'] / options.repeats:.2f}"]


def main() -> None:
    parser = make_parser(__doc__, repeats=40)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.repeats < 2:
        parser.error("a standard error takes at least 2 --repeats")
    with tempfile.TemporaryDirectory() as scratch:
        print_header(["Model", "Planner", "s a step", "Mean and standard error", "Set-up alone",
                      "Search's share", "Start, s", "MB"])
        for name, agents, seconds in PLANNED:
            for agent in agents:
                if re.search(options.only, f"{name} {agent}"):
                    print_row(planned_row(name, agent, seconds, options, Path(scratch)))
        print()
        print_header(["MDP", "`--prior`", "`bamcp`'s total in 1,000 steps", "s a run"])
        for name, prior in LEARNED:
            if re.search(options.only, f"{name} bamcp"):
                print_row(learned_row(name, prior, options, Path(scratch)))


if __name__ == "__main__":
    main()
