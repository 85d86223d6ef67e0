"""The shapes of a model's arrays, and the likely mix-up when they are wrong.

The library checks the numbers themselves.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import Change, CompressedRows, is_sparse, numbers
from .errors import InputError

Distributions = NDArray[np.float64] | CompressedRows

AXES = {
    "transitions": ("action", "state", "next state"),
    "observations": ("action", "next state", "observation"),
    "rewards": ("action", "state"),
    "forbidden": ("action", "state"),
    "start": ("state",),
    "terminal_values": ("state",),
}
SUM_TOLERANCE = 0.002


@dataclass
class Phase:
    """The arrays that hold from a step on. None leaves an earlier one in place."""

    step: int
    transitions: Distributions | None = None
    observations: Distributions | None = None
    rewards: NDArray[np.float64] | None = None


class Tables:
    """A model's arrays, of shapes that fit each other."""

    def __init__(self, first: Change, changes: Mapping[int, Change] | None, costs: bool) -> None:
        transitions, shape = distributions("transitions", first["transitions"], None)
        require_shape("transitions", shape, square_shape(shape))
        self.num_actions, self.num_states = shape[:2]
        observations, shape = distributions("observations", first["observations"], self.num_states)
        require_shape("observations", shape, (self.num_actions, self.num_states, None))
        self.num_observations = shape[2]

        self.loss = np.inf if costs else -np.inf
        self.by_action_and_state: dict[str, NDArray[np.float64]] = {}
        self.phases = [Phase(0, transitions, observations, self.rewards("", first))]
        self.phases += [self.phase(step, change) for step, change in in_order(changes or {})]

    def phase(self, step: int, change: Change) -> Phase:
        phase = Phase(step, rewards=self.rewards(f"changes[{step}].", change))
        columns = {"transitions": self.num_states, "observations": self.num_observations}
        for array, size in columns.items():
            if change.get(array) is not None:
                name = f"changes[{step}].{array}"
                table, shape = distributions(name, change.get(array), self.num_states)
                require_shape(name, shape, (self.num_actions, self.num_states, size))
                setattr(phase, array, table)
        return phase

    def rewards(self, prefix: str, change: Change) -> NDArray[np.float64] | None:
        """With the infinite loss by which the library knows a forbidden action."""
        given = [array for array in ("rewards", "forbidden") if change.get(array) is not None]
        latest = self.by_action_and_state
        for array in given:
            latest[array] = numbers(prefix + array, change.get(array))
            require_shape(prefix + array, latest[array].shape, (self.num_actions, self.num_states))
        if "forbidden" in given and not np.isin(latest["forbidden"], (0, 1)).all():
            raise InputError(f"{prefix}forbidden must hold only True and False")
        if not given:
            return None
        return np.where(latest.get("forbidden", 0), self.loss, latest["rewards"])

    def by_state(self, name: str, value: Any) -> NDArray[np.float64]:
        if value is None:
            return np.empty(0)
        array = numbers(name, value)
        require_shape(name, array.shape, (self.num_states,))
        return array

    def explain(self, message: str) -> str:
        """A message of the library in this package's words, with a guess at the cause."""
        phase, prefix = self.phases[0], ""
        if change := re.match(r"changes\[(\d+)\]\.", message):
            phase = self.phases[int(change[1]) + 1]
            prefix, message = f"changes[{phase.step}].", message[change.end():]
        message = re.sub("^emissions", "observations", message)
        message = re.sub(r"^(state|action|observation)s(\[\d+\]: the name)", r"\1_names\2", message)
        if miss := re.match(r"(transitions|observations)\S* sums to (\S+), not 1", message):
            hint = sum_hint(miss[1], getattr(phase, miss[1]), self.num_actions, miss[2] == "0")
            message = f"{miss[0]}; {hint}"
        return prefix + message


def in_order(changes: Mapping[int, Change]) -> list[tuple[int, Change]]:
    arrays = list(Change.__annotations__)
    example = "as in {10: {'rewards': R}}"
    if not isinstance(changes, Mapping):
        raise InputError(f"changes must be a dict by step, {example}")
    for step, change in changes.items():
        if not isinstance(step, Integral) or not 0 < int(step) < 2**31:
            raise InputError(f"changes must have steps from 1 as its keys, not {step!r}")
        if not isinstance(change, Mapping) or not set(change) <= set(arrays):
            raise InputError(f"changes[{step}] must be a dict of {', '.join(arrays)}, {example}")
    return sorted((int(step), change) for step, change in changes.items())


def distributions(name: str, value: Any,
                  states: int | None) -> tuple[Distributions, tuple[int, ...]]:
    """The table, and its shape by action, row and column."""
    if is_sparse(value):
        if len(value.shape) == 3:
            actions, rows, columns = value.shape
            return stack(name, [value.reshape((actions * rows, columns))]), value.shape
        table = stack(name, [value])
        rows, columns = table.shape
        states = states or columns
        if states == 0 or rows % states != 0:
            raise InputError(f"{name} has shape {table.shape}, but as one sparse matrix it needs "
                             f"a row for each action and state, so a multiple of {states}")
        return table, (rows // states, states, columns)
    of_objects = isinstance(value, np.ndarray) and value.dtype == object and value.ndim == 1
    if of_objects:
        value = list(value)
    if isinstance(value, (list, tuple)) and any(map(is_sparse, value)):
        table = stack(name, value)
        return table, (len(value), table.shape[0] // len(value), table.shape[1])
    array = numbers(name, value)
    return array, array.shape


def stack(name: str, matrices: list[Any] | tuple[Any, ...]) -> CompressedRows:
    """Uses no routine of SciPy's on CSR matrices, since those trust the indices."""
    parts = [compressed(f"{name}[{action}]", matrix) for action, matrix in enumerate(matrices)]
    for action, part in enumerate(parts):
        if part.shape != parts[0].shape:
            raise InputError(f"{name}[{action}] has shape {part.shape}, "
                             f"but {name}[0] has shape {parts[0].shape}")
    firsts = np.cumsum([0] + [len(part.data) for part in parts])
    offsets = [part.indptr[:-1] + first for part, first in zip(parts, firsts)]
    return CompressedRows(
        numbers(name, np.concatenate([part.data for part in parts])),
        np.concatenate([part.indices for part in parts], dtype=np.int64),
        np.concatenate([*offsets, firsts[-1:]], dtype=np.int64),
        (len(parts) * parts[0].shape[0], parts[0].shape[1]))


def compressed(name: str, matrix: Any) -> Any:
    if not is_sparse(matrix):
        matrix = numbers(name, matrix)
    if len(matrix.shape) != 2:
        raise InputError(f"{name} has shape {matrix.shape}, but needs two axes")
    if is_sparse(matrix):
        return matrix.tocsr()
    from scipy.sparse import csr_array

    return csr_array(matrix)


def square_shape(shape: tuple[int, ...]) -> tuple[int | None, ...]:
    """What the shape of the transitions was meant to be: two of its sizes should be equal."""
    for actions, states, reached in permutations(shape, 3) if len(shape) == 3 else ():
        if states == reached:
            return actions, states, states
    return None, None, None


def require_shape(name: str, shape: tuple[int, ...], wanted: tuple[int | None, ...]) -> None:
    """None stands for any size, but some size must be known."""
    def fits(sizes: tuple[int, ...]) -> bool:
        return any(size is not None for size in wanted) and len(sizes) == len(wanted) and all(
            need in (None, size) for size, need in zip(sizes, wanted))

    if fits(shape):
        return
    array = name.rpartition(".")[2]
    axes = ", ".join(axis if size is None else f"{axis}: {size}"
                     for axis, size in zip(AXES[array], wanted))
    message = f"{name} has shape {shape}, but needs the axes ({axes})"
    if len(shape) == len(wanted):
        for order in permutations(range(len(shape))):
            if fits(tuple(shape[axis] for axis in order)):
                raise InputError(f"{message}; if its axes are in another order, pass "
                                 f"np.transpose({array}, {order})")
    elif array == "rewards" and len(shape) == 3:
        message += ("; for rewards that depend on the next state, pass their means, "
                    "(transitions * rewards).sum(axis=2)")
    elif 0 < len(shape) == len(wanted) - 1:
        message += f"; if it is the same for every action, pass [{array}] * number_of_actions"
    raise InputError(message)


def sum_hint(name: str, table: Distributions, actions: int, empty: bool) -> str:
    """Looks for an order of the axes in which the rows would sum to one."""
    def all_one(sums: NDArray[Any]) -> bool:
        return bool(np.all(np.abs(sums - 1) <= SUM_TOLERANCE))

    with np.errstate(all="ignore"):
        if isinstance(table, CompressedRows):
            states = table.shape[0] // actions
            ends = table.indptr[::states]
            columns = (np.bincount(table.indices[first:end].clip(0, states), table.data[first:end],
                                   states) for first, end in zip(ends, ends[1:]))
            if table.shape[1] == states and all(map(all_one, columns)):
                return "its columns do, so transpose each matrix"
        else:
            for order in permutations(range(3)):
                turned = table.transpose(order)
                if turned.shape[:2] == table.shape[:2] and all_one(turned.sum(axis=2)):
                    return (f"its axis {order[2]} does, so its axes seem to be swapped: pass "
                            f"np.transpose({name}, {order})")
    if empty and name == "transitions":
        return "an absorbing state must lead to itself, and an impossible action be `forbidden`"
    return f"its axes are ({', '.join(AXES[name])}), and the last must sum to one"
