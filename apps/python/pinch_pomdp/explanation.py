"""What `explain` returns. States, actions and observations go by name, and steps count from 0."""

from __future__ import annotations

import html
import json
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple


class Threshold(NamedTuple):
    """The action while the probability of `state`, against `other`, is from `low` to `high`."""

    low: float
    high: float
    action: str
    state: str
    other: str
    step: int | None


@dataclass
class Branch:
    """A history, which ends in one of `observations`, and the action after it: None at an end.

    `chance` is given the history before it, and `probability` is from the start. `omitted` is the
    chance of the branches that were too unlikely to list.
    """

    step: int
    observations: list[str]
    chance: float
    probability: float
    belief: dict[str, float]
    action: str | None
    omitted: float = 0
    branches: list[Branch] = field(default_factory=list, repr=False)


@dataclass
class Outcomes:
    """Means over episodes of at most `most_steps`: exact, or else from so many `episodes`.

    `mean` is the discounted return, `actions` has the count of each, and `endings` the chance of
    each absorbing state. An exact `schedule` has each action's chance in the first steps.
    """

    exact: bool
    episodes: int
    most_steps: int
    mean: float | None
    interval: tuple[float | None, float | None]
    steps: float
    actions: dict[str, float]
    endings: dict[str, float]
    schedule: list[dict[str, float]] = field(repr=False)


@dataclass
class Information:
    """The best values found with the state seen and with nothing seen, and bounds on the optima."""

    perfect: float | None
    perfect_bounds: tuple[float | None, float | None]
    perfect_converged: bool
    none: float | None
    none_bounds: tuple[float | None, float | None]
    none_converged: bool
    perfect_why_not: str | None = None
    none_why_not: str | None = None


@dataclass
class Explanation:
    """`tree` has a branch for each start, and `course` follows the likeliest observations."""

    play: Literal["vector", "lookahead", "controller"]
    thresholds: list[Threshold]
    tree: list[Branch] = field(repr=False)
    course: list[Branch] = field(repr=False)
    course_repeats_from: int | None
    outcomes: Outcomes
    information: Information | None
    text: str = field(repr=False)
    html: str = field(repr=False)

    def __str__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        """In a frame, so that the page's style does not spread to the notebook."""
        return (f'<iframe srcdoc="{html.escape(self.html)}" '
                'style="width: 100%; height: 40em; border: 0; background: white"></iframe>')


def _branch(fields: dict[str, Any]) -> Branch:
    branches = [_branch(each) for each in fields.pop("branches", [])]
    return Branch(**fields, branches=branches)


def from_json(source: str, text: str, page: str) -> Explanation:
    """From what `pinch explain --json` prints, and the same as text and as HTML."""
    found = json.loads(source)
    outcomes = found["outcomes"]
    low, high = outcomes.pop("ci95") or (None, None)
    information = found["information"]
    for key in ("perfect_bounds", "none_bounds") if information else ():
        information[key] = tuple(information[key])
    return Explanation(
        play=found["play"],
        thresholds=[Threshold(each["from"], each["to"], each["action"], each["state"],
                              each["other"], each.get("step")) for each in found["thresholds"]],
        tree=[_branch(each) for each in found["tree"]],
        course=[_branch(each) for each in found["course"]],
        course_repeats_from=found["course_repeats_from"],
        outcomes=Outcomes(**outcomes, interval=(low, high)),
        information=Information(**information) if information else None,
        text=text,
        html=page)
