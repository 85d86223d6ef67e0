"""What the benchmark scripts share: options, running programs, and printing tables."""

import argparse
import csv
import json
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SHARED = ROOT.parent / "shared"


@dataclass
class Outcome:
    seconds: float
    gap: float
    megabytes: float = 0


def path(text: str) -> Path:
    return Path(text).resolve()


def make_parser(description: str | None, repeats: int) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--pinch", type=path, default=ROOT / "build/release/bin/pinch")
    parser.add_argument("--repeats", type=int, default=repeats, help="of our runs")
    parser.add_argument("--only", default="", metavar="REGEX", help="models to run")
    return parser


def add_table_options(parser: argparse.ArgumentParser, table: str) -> None:
    parser.add_argument("--table", type=path, default=SHARED / table)
    parser.add_argument("--models", type=path, default=SHARED / "models")
    parser.add_argument("--threads", type=int, nargs="+", default=[1, 0], help="0 means all")


def read_table(options: argparse.Namespace, key: str = "file") -> list[dict[str, str]]:
    with open(options.table, newline="") as table:
        rows = csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [row for row in rows if re.search(options.only, row[key])]


def thread_labels(options: argparse.Namespace) -> list[str]:
    return [f"{count or 'all'} thread{'' if count == 1 else 's'}" for count in options.threads]


def print_row(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_header(cells: list[str]) -> None:
    print_row(cells)
    print("|---" * len(cells) + "|")


def print_means(speedups: dict[str, list[float]]) -> None:
    print()
    for label, ratios in speedups.items():
        print(f"{label}: geometric mean {statistics.geometric_mean(ratios):.2f}, "
              f"worst {min(ratios):.2f}, of {len(ratios)}")


def run(command: list[str]) -> tuple[str, float]:
    """Returns the output and peak megabytes of a command run in a scratch folder."""
    with tempfile.TemporaryDirectory() as folder:
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
            assert process.stdout
            output = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {' '.join(command)}")
    return output, usage.ru_maxrss / 1024


def appl_progress(output: str) -> list[Outcome]:
    """Reads the table that pomdpsol prints as it solves."""
    rows = [row.split() for row in re.findall(r"^ \d\S*(?: +\S+){7} *$", output, re.MULTILINE)]
    return [Outcome(float(row[0]), float(row[5])) for row in rows]


def time_to_gap(model: Path, gap: float, options: argparse.Namespace, flags: list[str]) -> Outcome:
    """Returns Pinch's median run, by solve_seconds."""
    outcomes = []
    for _ in range(options.repeats):
        output, megabytes = run([str(options.pinch), "solve", str(model), "--gap", str(gap),
                                 "--format", "none", "--json", *flags])
        result = json.loads(output)
        reached = math.inf if result["gap"] is None else result["gap"]
        outcomes.append(Outcome(result["solve_seconds"], reached, megabytes))
    return sorted(outcomes, key=lambda outcome: outcome.seconds)[len(outcomes) // 2]


def seconds_cell(ours: Outcome, wanted_gap: float) -> str:
    missed = f" (stopped at gap {ours.gap:.4g})" if ours.gap > wanted_gap else ""
    return f"{ours.seconds:.3f}{missed}"
