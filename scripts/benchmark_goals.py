#!/usr/bin/env python3
"""Solves the benchmarks of probabilistic verification from their DRN files, verifies each
certificate, and sets the bounds beside the best published ones."""

import json
import tempfile

from benchmarking import add_table_options, make_parser, print_header, print_row, read_table, run

# The published bounds are off by up to 3e-5.
ALLOWANCE = 1e-4


def main() -> None:
    parser = make_parser(__doc__, repeats=1)
    add_table_options(parser, "goals.tsv")
    parser.add_argument("--seconds", type=float, default=30)
    options = parser.parse_args()

    print_header(["Model", "Published", "Lower", "Upper", "Seconds", "Behind at"])
    for row in read_table(options, "name"):
        model = [str(options.models / f"goals/{row['name']}.drn.gz"), "--property", row["property"]]
        with tempfile.TemporaryDirectory() as folder:
            output, _ = run([str(options.pinch), "solve", *model, "--json", "--quiet",
                             "--gap", "0.005%", "--time-limit", str(options.seconds),
                             "--format", "certificate", "-o", f"{folder}/goal"])
            run([str(options.pinch), "verify", *model, f"{folder}/goal.certificate", "--quiet"])
        ours = json.loads(output)
        behind = [side for side, sign in (("lower", 1), ("upper", -1))
                  if sign * (float(row[side]) - ours[side]) > ALLOWANCE * abs(float(row[side]))]
        print_row([row["name"], f"{float(row['lower']):.6g} to {float(row['upper']):.6g}",
                   f"{ours['lower']:.6g}", f"{ours['upper']:.6g}", f"{ours['solve_seconds']:.2f}",
                   ", ".join(behind)])


if __name__ == "__main__":
    main()
