#!/usr/bin/env python3
"""Times Pinch to the gap that Storm's belief exploration reaches on each goal benchmark.

Storm refines both its unfolding and its discretisation for --seconds. It needs `stormpy` 1.14.
With --published, the gaps and times are the best published ones, from other machines.
"""

import argparse
import gzip
import importlib
import math
import multiprocessing
import tempfile
import time
from pathlib import Path

from benchmarking import (Outcome, add_table_options, make_parser, print_header, print_means,
                          print_row, read_table, seconds_cell, time_to_gap)

# Storm's bounds are off by up to 3e-5 of the value, so no smaller gap is asked of Pinch.
FINEST_GAP = 1e-4


def explore(model: Path, query: str, seconds: int) -> Outcome:
    stormpy = importlib.import_module("stormpy")
    pomdp = importlib.import_module("stormpy.pomdp")
    with tempfile.NamedTemporaryFile(suffix=".drn") as file:
        file.write(gzip.decompress(model.read_bytes()))
        file.flush()
        parsing = stormpy.DirectEncodingParserOptions()
        parsing.build_choice_labels = True
        canonic = pomdp.make_canonic(stormpy.build_model_from_drn(file.name, parsing))
    settings = pomdp.BeliefExplorationModelCheckerOptionsDouble(discretize=True, unfold=True)
    settings.refine = True
    settings.refine_precision = FINEST_GAP
    settings.exploration_time_limit = seconds
    started = time.perf_counter()
    checker = pomdp.BeliefExplorationModelCheckerDouble(canonic, settings)
    result = checker.check(stormpy.parse_properties(query)[0].raw_formula, [])
    return reached(time.perf_counter() - started, result.lower_bound, result.upper_bound)


def reached(seconds: float, lower: float, upper: float) -> Outcome:
    return Outcome(seconds, max(upper - lower, FINEST_GAP * abs(lower)))


def peer_outcome(model: Path, row: dict[str, str], options: argparse.Namespace) -> Outcome:
    if options.published:
        seconds = max(float(row[side] or 0) for side in ("lower_seconds", "upper_seconds"))
        return reached(seconds, float(row["lower"]), float(row["upper"]))
    with multiprocessing.Pool(1) as pool:  # Storm can overrun its limit by far.
        job = pool.apply_async(explore, (model, row["property"], options.seconds))
        try:
            return job.get(timeout=3 * options.seconds)
        except multiprocessing.TimeoutError:
            return Outcome(3 * options.seconds, math.inf)


def main() -> None:
    parser = make_parser(__doc__, repeats=1)
    add_table_options(parser, "goals.tsv")
    parser.add_argument("--seconds", type=int, default=60, help="for each side")
    parser.add_argument("--published", action="store_true")
    options = parser.parse_args()

    print_header(["Model", "Peer's gap", "Peer, s", "Pinch, s", "Speed-up"])
    speedups = []
    for row in read_table(options, "name"):
        model = options.models / f"goals/{row['name']}.drn.gz"
        peer = peer_outcome(model, row, options)
        if not math.isfinite(peer.gap):
            print_row([row["name"], "none", f"{peer.seconds:.3f}", "", ""])
            continue
        flags = ["--quiet", "--property", row["property"], "--time-limit", str(options.seconds)]
        ours = time_to_gap(model, peer.gap, options, flags)
        speedup = peer.seconds / ours.seconds if ours.gap <= peer.gap else None
        print_row([row["name"], f"{peer.gap:.3g}", f"{peer.seconds:.3f}",
                   seconds_cell(ours, peer.gap), f"{speedup:.1f}" if speedup else ""])
        speedups += [speedup] if speedup else []
    print_means({"where Pinch reaches the gap": speedups})


if __name__ == "__main__":
    main()
