#!/usr/bin/env python3
"""Runs this build and an earlier one in turn on each model, for the same time.

Shows each one's bounds, the vectors that it would write, and its peak memory; then how much
sooner this build reaches the earlier one's gap.
"""

import argparse
import json
from pathlib import Path

from benchmarking import (add_table_options, make_parser, path, print_header, print_means,
                          print_row, read_table, run, seconds_cell, time_to_gap)


def solve(program: Path, model: Path, options: argparse.Namespace) -> dict[str, float]:
    output, megabytes = run([str(program), "solve", str(model), "--json",
                             "--time-limit", str(options.seconds)])
    return {**json.loads(output), "megabytes": megabytes}


def main() -> None:
    parser = make_parser(__doc__, repeats=1)
    add_table_options(parser, "anytime.tsv")
    parser.add_argument("earlier", type=path, help="the earlier build's pinch")
    parser.add_argument("--seconds", type=float, default=10)
    options = parser.parse_args()

    columns = {"lower": ".6g", "gap": ".3g", "vectors": ",", "megabytes": ".0f"}
    print_header(["Model", *(f"{name}, then and now" for name in columns), "To its gap, s"])
    ratios: dict[str, list[float]] = {"gap": [], "vectors": [], "megabytes": []}
    speedups = []
    for row in read_table(options):
        model = options.models / row["file"]
        then, now = (solve(program, model, options) for program in (options.earlier, options.pinch))
        limit = ["--time-limit", str(2 * options.seconds)]
        sooner = time_to_gap(model, then["gap"], options, limit)
        speedups.append(then["solve_seconds"] / sooner.seconds)
        print_row([model.name.split(".pomdp")[0],
                   *(f"{then[name]:{form}}; {now[name]:{form}}" for name, form in columns.items()),
                   seconds_cell(sooner, then["gap"])])
        for name, values in ratios.items():
            values.append(then[name] / now[name])
    print_means({f"{name}, then over now": values for name, values in ratios.items()}
                | {"time to its gap, then over now": speedups})


if __name__ == "__main__":
    main()
