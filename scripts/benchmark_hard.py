#!/usr/bin/env python3
"""Solves the models on which earlier releases did badly, and sets the bounds beside the targets."""

import json
import math

from benchmarking import (SHARED, add_table_options, make_parser, print_header, print_row,
                          read_table, run)


def main() -> None:
    parser = make_parser(__doc__, repeats=1)
    add_table_options(parser, "hard/expected.tsv")
    options = parser.parse_args()

    print_header(["Model", "Limit, s", "Target", "Lower", "Upper", "Seconds", "Short at"])
    for row in read_table(options):
        flags = [str(SHARED / word) if "/" in word else word for word in row["options"].split()]
        output, _ = run([str(options.pinch), "solve", str(SHARED / row["file"]), *flags, "--json",
                         "--quiet", "--format", "none", "--time-limit", row["seconds"]])
        ours = json.loads(output)
        lower = -math.inf if ours["lower"] is None else ours["lower"]
        upper = math.inf if ours["upper"] is None else ours["upper"]
        least, most = float(row["lower_at_least"]), float(row["upper_at_most"])
        short = [side for side, met in (("lower", lower >= least), ("upper", upper <= most))
                 if not met]
        name = row["file"].split("/")[-1].split(".pomdp")[0]
        shown = " ".join(word for word in row["options"].split() if "/" not in word)
        print_row([f"{name} `{shown}`" if shown else name, row["seconds"],
                   f"{least:g} to {most:g}", f"{lower:.7g}", f"{upper:.7g}",
                   f"{ours['solve_seconds']:.2f}", ", ".join(short)])


if __name__ == "__main__":
    main()
