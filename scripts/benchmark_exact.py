#!/usr/bin/env python3
"""Times exact solving beside pomdp-solve, each as a whole process, and checks the values.

incprune meets the peer's fastest variant, and any other method its namesake. Without the path of
the peer, its times come from the table, which was measured on another machine.
"""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarking import (add_table_options, make_parser, path, print_header, print_means,
                          print_row, read_table, thread_labels)

# pomdp-solve does not renormalise rows, so the table's values are a little off.
VALUE_TOLERANCE = 1e-5


def timed(command: list[str], limit: float) -> tuple[float, str | None]:
    """Returns the seconds and output of a command, or no output if it failed or ran too long."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        try:
            process = subprocess.run(command, cwd=folder, stdout=subprocess.PIPE, text=True,
                                     timeout=limit, check=True)
        except subprocess.SubprocessError:
            return time.perf_counter() - started, None
        return time.perf_counter() - started, process.stdout


def horizon(row: dict[str, str], flag: str) -> list[str]:
    return [] if row["horizon"] == "inf" else [flag, row["horizon"]]


def peer_seconds(row: dict[str, str], options: argparse.Namespace) -> tuple[float, bool]:
    """Returns how long the peer ran, and whether it finished."""
    if not options.peer:
        return float(row["peer_seconds"]), True
    namesake = f"-method {options.method}"
    variant = row["fastest_variant"] if options.method == "incprune" else namesake
    seconds, output = timed(
        [str(options.peer), "-pomdp", str(options.models / row["file"]), "-o", "peer", "-dom_check",
         "true", *variant.split(), *horizon(row, "-horizon")], options.peer_limit)
    return seconds, output is not None


def run_pinch(row: dict[str, str], threads: int,
              options: argparse.Namespace) -> tuple[float, int]:
    """Returns the median seconds, and the number of vectors."""
    command = [str(options.pinch), "solve", str(options.models / row["file"]), "--method",
               options.method, "--threads", str(threads), "--json", *horizon(row, "--horizon")]
    runs = [timed(command, options.limit) for _ in range(options.repeats)]
    if runs[0][1] is None:
        sys.exit(f"failed or ran too long: {' '.join(command)}")
    result = json.loads(runs[0][1])
    error = abs(result["lower"] / float(row["value"]) - 1)
    if result["stop_reason"] != "converged" or error > VALUE_TOLERANCE:
        sys.exit(f"{row['file']} should be worth {row['value']}, but gave {runs[0][1]}")
    return statistics.median(seconds for seconds, _ in runs), result["vectors"]


def parse_options() -> argparse.Namespace:
    parser = make_parser(__doc__, repeats=5)
    add_table_options(parser, "exact.tsv")
    parser.add_argument("peer", nargs="?", type=path, help="the original pomdp-solve")
    parser.add_argument("--method", default="incprune")
    parser.add_argument("--limit", type=float, default=60, help="seconds that our runs may take")
    parser.add_argument("--peer-limit", type=float, default=60, help="seconds to wait for the peer")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    labels = thread_labels(options)
    print_header(["Model", "Horizon", "Peer s",
                  *(cell for label in labels for cell in (f"{label}: ms", "Speed-up")),
                  "Vectors (table)"])

    speedups: dict[str, list[float]] = {label: [] for label in labels}
    for row in read_table(options):
        peer, finished = peer_seconds(row, options)
        over = "" if finished else "> "
        cells = [Path(row["file"]).stem, row["horizon"], f"{over}{peer:.2f}"]
        for label, threads in zip(labels, options.threads):
            seconds, vectors = run_pinch(row, threads, options)
            speedups[label].append(peer / seconds)
            cells += [f"{1000 * seconds:.1f}", f"{over}{peer / seconds:.0f}"]
        print_row([*cells, f"{vectors} ({row['vectors']})"])

    print_means(speedups)
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024
    print(f"No process took more than {megabytes:.0f} MB.")
    if not options.peer:
        print("No peer was given, so its times are the table's: those of its fastest variant, on "
              "another machine.")


if __name__ == "__main__":
    main()
