#!/usr/bin/env python3
"""Writes models of the kinds that are hard for a solver, each small and about ten times as large.

The kinds are a high discount, deep and narrow searches, dense transitions, thousands of
observations and many actions.
"""

import argparse
import math
import random
import subprocess
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from benchmarking import ROOT, path

Weights = list[tuple[int, float]]


@dataclass
class Model:
    """The functions take a state and an action. Weights need not sum to one."""
    name: str
    discount: float
    actions: int
    observations: int
    start: list[int]
    move: Callable[[int, int], Weights]
    sense: Callable[[int, int], Weights]
    reward: Callable[[int, int], float]


def distribution(weights: Weights) -> Weights:
    sums: dict[int, float] = defaultdict(float)
    for index, weight in weights:
        sums[index] += weight
    kept = {index: weight for index, weight in sums.items() if weight > 1e-7}
    total = sum(kept.values())
    return [(index, kept[index] / total) for index in sorted(kept)]


def write(model: Model, folder: Path) -> None:
    start = " ".join(f"{weight / sum(model.start):.12g}" for weight in model.start)
    lines = [f"discount: {model.discount}", "values: reward", f"states: {len(model.start)}",
             f"actions: {model.actions}", f"observations: {model.observations}", f"start: {start}"]
    for action in range(model.actions):
        for state in range(len(model.start)):
            for table, row in (("T", model.move), ("O", model.sense)):
                lines += [f"{table}: {action} : {state} : {index} {chance:.10f}"
                          for index, chance in distribution(row(state, action))]
            if reward := model.reward(state, action):
                lines.append(f"R: {action} : {state} : * : * {reward:.8g}")
    (folder / f"{model.name}.pomdp").write_text("\n".join(lines) + "\n")


def bell(mean: float, spread: float, size: int) -> Weights:
    bins = range(max(0, int(mean - 3 * spread)), min(size, int(mean + 3 * spread) + 2))
    return [(index, math.exp(-0.5 * ((index - mean) / spread) ** 2)) for index in bins]


def wear(levels: int) -> Model:
    """Run, inspect, repair or replace a machine that wears out."""
    def move(level: int, action: int) -> Weights:
        if action >= 2:
            return [(0, 1)] if action == 3 else [(max(0, level - levels // 3), 0.7), (level, 0.3)]
        jumps = levels // 10
        return [(level, 0.85), *((min(levels - 1, level + 1 + jump), 0.15 / jumps)
                                 for jump in range(jumps))]

    def reward(level: int, action: int) -> float:
        output = 10 - 14 * (level / levels) ** 2
        return [output, output - 1, -8, -30][action]

    def sense(level: int, action: int) -> Weights:
        return bell(level / (levels - 1) * 4, 0.5 if action == 1 else 2.5, 5)

    return Model(f"wear{levels}-o5", 0.999, 4, 5, [1] + [0] * (levels - 1), move, sense, reward)


def navigation(side: int, discount: float) -> Model:
    """Find the far corner of a cluttered room with noisy wall sensors, and stop there."""
    rng = random.Random(side)
    cells = [(x, y) for x in range(side) for y in range(side)
             if rng.random() > 0.2 or x == y == side - 1]
    numbers = {cell: number for number, cell in enumerate(cells)}
    done = len(cells)

    def step(state: int, heading: int) -> int:
        dx, dy = [(0, 1), (1, 0), (0, -1), (-1, 0)][heading % 4]
        return numbers.get((cells[state][0] + dx, cells[state][1] + dy), state)

    def move(state: int, action: int) -> Weights:
        if state == done or action == 4:
            return [(done, 1)]
        return [(step(state, action), 0.8), (step(state, action + 1), 0.05),
                (step(state, action + 3), 0.05), (state, 0.1)]

    def sense(state: int, _: int) -> Weights:
        if state == done:
            return [(0, 1)]
        blocked = [step(state, way) == state for way in range(4)]
        return [(walls, math.prod(0.92 if (walls >> way & 1) == blocked[way] else 0.08
                                  for way in range(4))) for walls in range(16)]

    def reward(state: int, action: int) -> float:
        return 0 if state == done else -1 if action < 4 else 100 if state == done - 1 else -100

    return Model(f"nav{side}", discount, 5, 16, [1] * done + [0], move, sense, reward)


def dialog(wishes: int) -> Model:
    """Ask, confirm one wish, or act on one."""
    def sense(wish: int, action: int) -> Weights:
        if action == 0:
            return [(said, 0.7 if said == wish else 0.3 / (wishes - 1)) for said in range(wishes)]
        yes = 1 if action > wishes else 0.85 if action - 1 == wish else 0.15
        return [(wishes, yes), (wishes + 1, 1 - yes)]

    def reward(wish: int, action: int) -> float:
        if action <= wishes:
            return -0.5 if action else -1
        return 10 if action - wishes - 1 == wish else -40

    anew: Weights = [(wish, 1) for wish in range(wishes)]
    return Model(f"dialog{wishes}", 0.95, 2 * wishes + 1, wishes + 2, [1] * wishes,
                 lambda wish, action: anew if action > wishes else [(wish, 1)], sense, reward)


def admin(machines: int) -> Model:
    """Reboot or ping one of a ring of machines, whose failures spread."""
    def move(state: int, action: int) -> Weights:
        alive = [1 if action == at else (0.95 if state >> (at - 1) % machines & 1 else 0.7)
                 * (state >> at & 1) for at in range(machines)]
        return [(after, math.prod(p if after >> at & 1 else 1 - p for at, p in enumerate(alive)))
                for after in range(2 ** machines)]

    def sense(state: int, action: int) -> Weights:
        up = state >> action % machines & 1
        return [(up, 0.95), (1 - up, 0.05)] if action < 2 * machines else [(0, 1)]

    def reward(state: int, action: int) -> float:
        return state.bit_count() - [2.5, 0.1, 0][action // machines]

    start = [0] * (2 ** machines - 1) + [1]
    return Model(f"admin{machines}", 0.95, 2 * machines + 1, 2, start, move, sense, reward)


def stock(levels: int, orders: int) -> Model:
    """Order goods, with only a rough count of the shelf."""
    def move(level: int, order: int) -> Weights:
        return [(max(0, min(levels - 1, level + round(order * levels / 2 / orders)) - sold), chance)
                for sold, chance in bell(levels / 6, levels / 15, levels)]

    def reward(level: int, order: int) -> float:
        margin = 30 * min(level, levels / 6) - 2 * level - 8 * order * levels / 2 / orders
        return margin / levels * 6 - (3 if order else 0)

    return Model(f"stock{levels}-a{orders}", 0.98, orders, 6, [1] * levels, move,
                 lambda level, _: bell(level / (levels - 1) * 5, 1, 6), reward)


def track(places: int, readings: int) -> Model:
    """Hold an unstable system at the middle, with a finely binned but noisy sensor."""
    def move(place: int, action: int) -> Weights:
        aim = place + (action - 1) * 2 + (place - places / 2) * 0.1
        return bell(min(places - 1, max(0, aim)), 1.2, places)

    def sense(place: int, _: int) -> Weights:
        return bell(place / (places - 1) * (readings - 1), readings / 6, readings)

    return Model(f"track{places}-o{readings}", 0.95, 3, readings, [1] * places, move, sense,
                 lambda place, action: -abs(place - places / 2) * 10 / places - abs(action - 1))


def corridor(cells: int) -> Model:
    """Read a noisy sign at one end of a slippery corridor, and choose a door at the other."""
    done = 2 * cells

    def move(state: int, action: int) -> Weights:
        if state == done or action > 1:
            return [(done if state // 2 >= cells - 1 else state, 1)]
        cell = min(cells - 1, max(0, state // 2 + 2 * action - 1))
        return [(2 * cell + state % 2, 0.95), (state, 0.05)]

    def sense(state: int, _: int) -> Weights:
        if state < 2:
            return [(state, 0.8), (1 - state, 0.2)]
        return [(2, 1)] if state // 2 >= cells - 1 else [(0, 0.5), (1, 0.5)]

    def reward(state: int, action: int) -> float:
        opens = state // 2 == cells - 1 and action > 1
        return (100 if action - 2 == state % 2 else -100) if opens else 0

    start = [int(state // 2 == cells // 2) for state in range(done + 1)]
    return Model(f"corridor{cells}", 0.999, 4, 3, start, move, sense, reward)


def hunt(cells: int) -> Model:
    """Catch a prey that wanders round a ring, and can be heard only in the hunter's cell."""
    done = cells * cells

    def found(state: int) -> bool:
        return state // cells == state % cells

    def move(state: int, action: int) -> Weights:
        if state == done or (action == 2 and found(state)):
            return [(done, 1)]
        hunter = (state // cells + [1, -1, 0][action]) % cells
        return [(hunter * cells + (state + drift) % cells, chance)
                for drift, chance in ((0, 0.6), (1, 0.2), (-1, 0.2))]

    def sense(state: int, _: int) -> Weights:
        noise = 0.8 if found(state) else 0.05
        quiet = state // cells * 2
        return [(0, 1)] if state == done else [(quiet + 1, noise), (quiet, 1 - noise)]

    def reward(state: int, action: int) -> float:
        return 0 if state == done else -1 if action < 2 else 50 if found(state) else -5

    start = [int(state < cells) for state in range(done + 1)]
    return Model(f"hunt{cells}", 0.99, 3, 2 * cells, start, move, sense, reward)


def generated() -> dict[str, str]:
    """The arguments of `pinch generate` for each file."""
    commands = {"tmaze10.pomdp": "tmaze 10", "tmaze100.pomdp": "tmaze 100", "tag.pomdp": "tag",
                "rock5-7.pomdpx": "rocksample 5 7", "rock8-9.pomdpx": "rocksample 8 9"}
    for shape in ("30-4-5-1", "300-4-5-1", "100-5-10-0.1", "1000-5-10-0.01", "20-4-200-1",
                  "20-4-2000-1", "20-50-5-0.3", "20-500-5-0.3", "30-4-10-0.1", "300-4-100-0.01"):
        commands[f"random-{shape}.pomdp"] = (
            "random --seed 3 --states {} --actions {} --observations {} --density {}"
            .format(*shape.split("-")))
    return commands


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=path)
    parser.add_argument("--pinch", type=path, default=ROOT / "build/release/bin/pinch")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for model in (wear(20), wear(200), navigation(10, 0.98), navigation(32, 0.99), dialog(6),
                  dialog(60), admin(5), admin(8), stock(30, 10), stock(300, 10), stock(30, 100),
                  track(20, 200), track(20, 2000), track(200, 20), corridor(10), corridor(100),
                  hunt(12), hunt(40)):
        write(model, options.folder)
    for name, arguments in generated().items():
        subprocess.run([options.pinch, "generate", *arguments.split(), "-o", options.folder / name],
                       check=True)


if __name__ == "__main__":
    main()
