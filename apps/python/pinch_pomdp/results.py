"""What Pinch returns. Values are rewards or costs, as the model's are."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from ._core import Certificate, Model, Policy

PROGRESS = np.dtype([("seconds", "f8"), ("iteration", "i8"), ("lower", "f8"), ("upper", "f8"),
                     ("vectors", "i8"), ("beliefs", "i8")])
STEP = np.dtype([("episode", "i8"), ("time", "i8"), ("state", "i8"), ("action", "i8"),
                 ("reward", "f8"), ("next_state", "i8"), ("observation", "i8")])


class Progress(NamedTuple):
    """Where a solve stands. A bound that the method does not give is NaN."""

    seconds: float
    iteration: int
    lower: float
    upper: float
    vectors: int
    beliefs: int

    def __str__(self) -> str:
        return (f"{self.seconds:.1f} s  lower {self.lower:.7g}  upper {self.upper:.7g}  "
                f"gap {self.upper - self.lower:.4g}")


@dataclass(eq=False)
class Result:
    """The optimal value at the start lies from `lower` to `upper`.

    The policy earns at least `lower`, or costs at most `upper`. A bound that the method cannot
    guarantee is None. `trace` has the fields of `Progress` for each iteration, and for the end.
    """

    lower: float | None
    upper: float | None
    stop_reason: Literal["converged", "stalled", "time_limit", "memory_limit", "iteration_limit",
                         "interrupted"]
    method: str
    iterations: int
    seconds: float
    policy: Policy
    certificate: Certificate | None = field(repr=False)
    trace: np.recarray[Any, Any] = field(repr=False)

    @property
    def gap(self) -> float | None:
        """The distance between the bounds, if there are both."""
        return None if self.lower is None or self.upper is None else self.upper - self.lower


class Method(NamedTuple):
    """A method of `solve`: which bounds it gives on a reward, and what its options mean."""

    summary: str
    lower_bound: bool
    upper_bound: bool
    options: dict[str, str]


class Stage(NamedTuple):
    """A policy's vectors[vector, state], actions[vector] and links[vector, observation].

    A link is a vector of the next step, or -1 if there is none.
    """

    vectors: NDArray[np.float64]
    actions: NDArray[np.int64]
    links: NDArray[np.int64]


@dataclass(eq=False)
class Estimate:
    """A mean and its 95% interval; NaN where that cannot be said. An exact one is not sampled."""

    mean: float
    standard_error: float
    interval: tuple[float, float]
    exact: bool


@dataclass(eq=False)
class Simulation(Estimate):
    """The mean discounted return of one player, from `episodes` of at most `steps` each.

    `deviation` and `quantiles` describe the returns as they were drawn. `actions` has the mean
    count of each in an episode, and `endings` the share of episodes that end in each absorbing
    state. `difference` is this mean less the first player's, and `trace` has every step if asked.
    """

    episodes: int
    steps: int
    deviation: float = field(repr=False)
    quantiles: dict[float, float] = field(repr=False)
    actions: dict[str, float] = field(repr=False)
    endings: dict[str, float] = field(repr=False)
    difference: Estimate | None = field(default=None, repr=False)
    trace: np.recarray[Any, Any] | None = field(default=None, repr=False)


class LogLikelihoods(NamedTuple):
    """Of the observations of some episodes, given their actions, before and after fitting."""

    episodes: int
    steps: int
    before: float
    after: float


class ThinRow(NamedTuple):
    """A fitted row that fewer than 30 steps of the log are expected to have used."""

    table: Literal["start", "transitions", "observations", "rewards"]
    action: str | None
    state: str | None
    visits: float


@dataclass(eq=False)
class Fit:
    """A model estimated from a log.

    `trace` has the log-likelihood at first and after each iteration, with that of the rewards if
    they are evidence.
    """

    model: Model
    fitted: LogLikelihoods
    held_out: LogLikelihoods | None
    stop_reason: Literal["converged", "time_limit", "iteration_limit", "interrupted"]
    seconds: float
    thin_rows: list[ThinRow] = field(repr=False)
    trace: NDArray[np.float64] = field(repr=False)


@dataclass(eq=False)
class Learned:
    """A policy with this many `rows` or nodes, and what each training episode earned."""

    policy: Policy
    rows: int
    steps: int
    returns: NDArray[np.float64] = field(repr=False)
