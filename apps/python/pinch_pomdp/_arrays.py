"""Turns whatever is like an array into the layouts that the compiled half reads."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Protocol, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import InputError


class SparseMatrix(Protocol):
    """Any of SciPy's sparse matrices and arrays."""

    def tocsr(self) -> Any: ...


Table: TypeAlias = ArrayLike | SparseMatrix | Sequence[ArrayLike | SparseMatrix]


class Change(TypedDict, total=False):
    """The arrays of a model that may change with the step."""

    transitions: Table
    observations: Table
    rewards: Table
    forbidden: ArrayLike


@dataclass
class CompressedRows:
    """A matrix as SciPy's CSR keeps it, with row `action * states + state`, but without SciPy."""

    data: NDArray[np.float64]
    indices: NDArray[np.int64]
    indptr: NDArray[np.int64]
    shape: tuple[int, int]

    def tocsr(self) -> "CompressedRows":
        return self

    def to_scipy(self) -> Any:
        from scipy.sparse import csr_array

        return csr_array((self.data, self.indices, self.indptr), self.shape)

    def by_action(self, actions: int) -> list[Any]:
        stacked, states = self.to_scipy(), self.shape[0] // actions
        return [stacked[first:first + states] for first in range(0, self.shape[0], states)]


def is_sparse(value: object) -> bool:
    return hasattr(value, "tocsr")


def numbers(name: str, value: Any, dtype: str = "d") -> NDArray[Any]:
    """A contiguous and aligned array of doubles, or with dtype "l" of integers."""
    if np.ma.is_masked(value):
        raise InputError(f"{name} has masked entries; fill them first")
    try:
        array = np.asarray(value.toarray() if is_sparse(value) else value)
        # An array of objects may hold fractions, or integers that are too long for NumPy.
        if array.dtype.kind in "biufO":
            with np.errstate(all="ignore"):
                converted = np.require(array, dtype, ("C", "A", "E"))
            if dtype == "d" or np.array_equal(converted, array):
                return converted
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be a rectangular array of numbers: {error}") from None
    kind = "real" if dtype == "d" else "whole"
    raise InputError(f"{name} must hold {kind} numbers, but its dtype is {array.dtype}")


def names(setting: str, given: Iterable[object], count: int) -> list[bytes]:
    if isinstance(given, (str, bytes, set, frozenset)):
        raise InputError(f"{setting} must be a list of names, not a {type(given).__name__}")
    found = [str(name).encode(errors="replace") for name in islice(given, count + 1)]
    if len(found) != count:
        size = len(found) if len(found) < count else f"more than {count}"
        raise InputError(f"{setting} has {size} names, but the arrays have {count}")
    return found


def records(rows: bytes, dtype: np.dtype[np.void]) -> np.recarray[Any, Any]:
    return np.frombuffer(bytearray(rows), dtype).view(np.recarray)
