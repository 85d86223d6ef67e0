#!/usr/bin/env python3
"""Runs each learner on T-mazes with several seeds, and counts those that earn 90% of the optimum.
The cells of a `plain` corridor all look alike, and those of a `numbered` one differ."""

import json
import re
import statistics
import tempfile
from pathlib import Path

from benchmarking import make_parser, print_header, print_row, run

RUNS = [("plain", 4, "suffix"), ("plain", 4, "nodes:8"), ("plain", 4, "predictive"),
        ("plain", 10, "suffix"), ("plain", 10, "window:12"),
        ("numbered", 4, "suffix"), ("numbered", 4, "nodes:8"), ("numbered", 4, "predictive"),
        ("numbered", 10, "suffix"), ("numbered", 10, "window:11")]


def numbered_maze(length: int) -> str:
    """problems/t-maze.pomdp at any length. State 2 x position + cue is in the maze."""
    outside, end = 2 * length + 2, 2 * length + 3
    lines = [f"discount: 0.9\nstates: {end + 1}\nactions: 2\nobservations: {length + 2}",
             f"start: {outside}\nT: * : {outside} : 0 0.5\nT: * : {outside} : 1 0.5",
             f"T: * : {end} : {end} 1\nO: * : {outside} : 0 1\nO: * : {end} : 0 1"]
    for state in range(outside):
        lines.append(f"O: * : {state} : {state if state < 2 else state // 2 + 1} 1")
        if state // 2 == length:
            lines += [f"T: * : {state} : {end} 1", f"R: * : {state} : * : * -0.1",
                      f"R: {state % 2} : {state} : * : * 4"]
        else:
            lines += [f"T: 0 : {state} : {state if state < 2 else state - 2} 1",
                      f"T: 1 : {state} : {state + 2} 1"]
    return "\n".join([*lines, "R: 0 : 0 : * : * -0.1", "R: 0 : 1 : * : * -0.1\n"])


def main() -> None:
    parser = make_parser(__doc__, repeats=5)
    parser.add_argument("--episodes", type=int, default=100_000)
    options = parser.parse_args()
    print_header(["Maze", "Memory", "Seeds at 90%", "Median share", "Median rows"])
    for corridor, length, memory in RUNS:
        if not re.search(options.only, f"{corridor} {length} {memory}"):
            continue
        with tempfile.TemporaryDirectory() as folder:
            maze = f"{folder}/maze.pomdp"
            if corridor == "plain":
                run([str(options.pinch), "generate", "tmaze", str(length), "-o", maze])
            else:
                Path(maze).write_text(numbered_maze(length))
            results = [json.loads(run([str(options.pinch), "learn", maze, "--memory", memory,
                                       "--episodes", str(options.episodes), "--seed", str(seed),
                                       "--json", "-o", f"{folder}/learned"])[0])
                       for seed in range(options.repeats)]
        shares = [each["mean"] / each["upper"] for each in results]
        print_row([f"{corridor}, {length}", f"`{memory}`",
                   f"{sum(share >= 0.9 for share in shares)} of {len(shares)}",
                   f"{statistics.median(shares):.0%}",
                   f"{statistics.median(each['rows'] for each in results):,.0f}"])


if __name__ == "__main__":
    main()
