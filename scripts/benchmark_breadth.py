#!/usr/bin/env python3
"""Ranks every discounted model in some folders by how much sooner Pinch reaches SARSOP's gap.

Two gaps count: the first that SARSOP prints after a second, and its last. Models that it closes
within a second are left out, and those that it cannot read are converted for it.
"""

import argparse
import json
import re
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarking import (Outcome, appl_progress, make_parser, path, print_header, print_means,
                          print_row, seconds_cell, time_to_gap)

APPL_PRECISION = 1e-3
MARKS = ("After 1 s", "At the end")


def is_discounted(model: Path, options: argparse.Namespace) -> bool:
    checked = subprocess.run([options.pinch, "check", model, "--json"], capture_output=True)
    return checked.returncode == 0 and json.loads(checked.stdout)["discount"] < 1


def run_appl(model: Path, options: argparse.Namespace) -> list[Outcome]:
    log = options.logs / model.name
    if not log.exists():
        with tempfile.TemporaryDirectory() as folder:
            command = [options.pomdpsol, "--timeout", str(options.seconds), model]
            log.write_bytes(subprocess.run(command, cwd=folder, capture_output=True).stdout)
    return appl_progress(log.read_text(errors="replace"))


def peer_marks(model: Path, options: argparse.Namespace) -> list[Outcome]:
    if not is_discounted(model, options):
        return []
    progress = run_appl(model, options)
    if not progress:
        with tempfile.TemporaryDirectory() as folder:
            plain = Path(folder) / f"plain-{model.stem}.pomdp"
            subprocess.run([options.pinch, "convert", model, "-o", plain], capture_output=True)
            progress = run_appl(plain, options)
    late = [Outcome(row.seconds, max(row.gap, APPL_PRECISION))
            for row in progress if row.seconds > 1]
    return [late[0], late[-1]] if late else []


def parse_options() -> argparse.Namespace:
    parser = make_parser(__doc__, repeats=3)
    parser.add_argument("folders", type=path, nargs="+")
    parser.add_argument("--pomdpsol", type=path, required=True, help="APPL's solver")
    parser.add_argument("--logs", type=path, required=True, help="keeps APPL's output, for reuse")
    parser.add_argument("--seconds", type=int, default=10, help="the time limit of every run")
    parser.add_argument("--jobs", type=int, default=1, help="runs of APPL at once")
    return parser.parse_args()


def main() -> None:
    options = parse_options()
    options.logs.mkdir(parents=True, exist_ok=True)
    models = [model for folder in options.folders for model in sorted(folder.rglob("*.*mdp*"))
              if re.search(options.only, model.name)]
    with ThreadPoolExecutor(options.jobs) as pool:
        all_marks = list(pool.map(lambda model: peer_marks(model, options), models))

    speedups: dict[str, list[float]] = {mark: [] for mark in MARKS}
    ranked = []
    for model, marks in zip(models, all_marks):
        cells = [model.name]
        for name, peer in zip(MARKS, marks):
            ours = time_to_gap(model, peer.gap, options, ["--time-limit", str(options.seconds)])
            speedups[name].append(peer.seconds / ours.seconds)
            cells += [f"{peer.seconds:.1f}", f"{peer.gap:.3g}", seconds_cell(ours, peer.gap),
                      f"{speedups[name][-1]:.1f}"]
        if marks:
            ranked.append((min(ratios[-1] for ratios in speedups.values()), cells))

    print_header(["Model", *(cell for mark in MARKS
                             for cell in (f"{mark}: peer s", "Gap", "Pinch s", "Speed-up"))])
    for _, cells in sorted(ranked):
        print_row(cells)
    print_means(speedups)


if __name__ == "__main__":
    main()
