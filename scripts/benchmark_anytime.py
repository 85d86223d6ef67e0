#!/usr/bin/env python3
"""Measures how much sooner Pinch reaches the gap that a peer has after a minute.

Speed-up = the peer's seconds / Pinch's solve_seconds for --gap set to the peer's gap. Without the
path of a peer, its figures come from the table, which was measured on another machine.
"""

import argparse
import re
from pathlib import Path

from benchmarking import (Outcome, add_table_options, appl_progress, make_parser, path,
                          print_header, print_means, print_row, read_table, run, seconds_cell,
                          thread_labels, time_to_gap)

NAMESAKES = {"sarsop": ("APPL SARSOP", "sarsop_gap"), "hsvi": ("ZMDP HSVI", "hsvi_gap")}
# APPL does far better on the factored form of this model.
FACTORED = {"classic/RockSample_7_8.pomdp.gz": "pomdpx/appl-rocksample-7-8.pomdpx"}


def run_appl(program: Path, model: Path, seconds: int) -> Outcome:
    output, megabytes = run([str(program), "--timeout", str(seconds), str(model)])
    last = appl_progress(output)[-1]
    return Outcome(last.seconds, last.gap, megabytes)


def run_zmdp(program: Path, model: Path, seconds: int, strategy: str) -> Outcome:
    output, megabytes = run(
        [str(program), "solve", "-s", strategy, "-t", str(seconds), "-o", "none", str(model)])
    stamp, gap = re.findall(r"^(\d+) .*regret <= (\S+)", output, re.MULTILINE)[-1]
    started = re.findall(r"^(\d+) calculating initial", output, re.MULTILINE)[0]
    return Outcome(int(stamp) - int(started), float(gap), megabytes)


def peer_outcome(row: dict[str, str], options: argparse.Namespace) -> tuple[str, Outcome]:
    peer, column = NAMESAKES.get(options.method, (row["best_peer"], "peer_gap"))
    model = options.models / (FACTORED[row["file"]] if "POMDPX" in peer else row["file"])
    if model.suffix != ".gz":  # No peer reads gzip.
        if peer.startswith("APPL") and options.pomdpsol:
            return peer, run_appl(options.pomdpsol, model, options.seconds)
        if peer.startswith("ZMDP") and options.zmdp:
            return peer, run_zmdp(options.zmdp, model, options.seconds, peer.split()[1].lower())
    listed = Outcome(float(row["peer_seconds"]), float(row[column]), float(row["peer_mb"]))
    return f"{peer} (table)", listed


def parse_options() -> argparse.Namespace:
    parser = make_parser(__doc__, repeats=3)
    add_table_options(parser, "anytime.tsv")
    parser.add_argument("--pomdpsol", type=path, help="APPL's solver")
    parser.add_argument("--zmdp", type=path, help="ZMDP's solver")
    parser.add_argument("--method", default="auto", help="sarsop and hsvi meet their namesakes")
    parser.add_argument("--seconds", type=int, default=60, help="the time limit of every run")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    labels = thread_labels(options)
    print_header(["Model", "Peer", "Peer s", "Gap", "Peer MB",
                  *(cell for label in labels for cell in (f"{label}: s", "Speed-up")), "MB"])

    speedups: dict[str, list[float]] = {label: [] for label in labels}
    for row in read_table(options):
        name, peer = peer_outcome(row, options)
        cells = [Path(row["file"]).name.split(".pomdp")[0], name, f"{peer.seconds:.0f}",
                 f"{peer.gap:.4g}", f"{peer.megabytes:.0f}"]
        megabytes = 0.0
        for label, threads in zip(labels, options.threads):
            ours = time_to_gap(options.models / row["file"], peer.gap, options,
                               ["--method", options.method, "--threads", str(threads),
                                "--time-limit", str(options.seconds)])
            speedups[label].append(peer.seconds / ours.seconds)
            cells += [seconds_cell(ours, peer.gap), f"{speedups[label][-1]:.1f}"]
            megabytes = max(megabytes, ours.megabytes)
        print_row([*cells, f"{megabytes:.0f}"])

    print_means(speedups)
    if not (options.pomdpsol and options.zmdp):
        print("Rows marked (table) compare with a peer that was timed on another machine.")


if __name__ == "__main__":
    main()
