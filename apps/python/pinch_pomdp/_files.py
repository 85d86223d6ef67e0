"""The formats of files, and pickling. A policy is pickled as its file, so the pickle lasts."""

import copyreg
from collections.abc import Callable, Sequence
from operator import attrgetter, index
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from . import _core
from .errors import InputError


def format_of(path: Path, given: str | None, formats: Sequence[str]) -> str:
    if given is not None:
        return given
    suffix = path.suffix[1:].lower()
    if suffix not in formats:
        raise InputError(f"cannot tell the format of {path}: end its name in one of "
                         f".{', .'.join(formats)}, or give `format`")
    return suffix


def reduce(owner: _core.Policy | _core.Certificate) -> tuple[Callable[..., Any], tuple[Any, ...]]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "pickled.json")
        owner.write(path)
        return restore, (type(owner), path.read_bytes(), owner.model)


def restore(kind: type[_core.Policy | _core.Certificate], text: bytes,
            model: _core.Model) -> object:
    with TemporaryDirectory() as folder:
        path = Path(folder, "pickled.json")
        path.write_bytes(text)
        return kind.read(path, model)


def agent_fields(state: dict[str, Any]) -> tuple[Any, float, float, list[tuple[Any, Any]]]:
    try:
        return (state["belief"], float(index(state["step"])), float(index(state["stream"])),
                [(action, observation) for action, observation in state["history"]])
    except (LookupError, TypeError, ValueError, OverflowError) as error:
        raise InputError(f"this is not the `state` of an agent: {error!r}") from None


def restore_agent(player: _core.Player, seed: int, state: dict[str, Any]) -> _core.Agent:
    agent = _core.Agent(player, state["belief"], seed=seed)
    agent.state = state
    return agent


def compiled(name: str) -> Any:
    """What the compiled half has under a dotted name."""
    return attrgetter(name)(_core)


def call(name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> object:
    return compiled(name)(*arguments, **keywords)


def make_functions_picklable() -> None:
    """For `pool.map(pinch.solve, models)`. These two types belong to this package alone."""
    function, method = compiled("solve"), compiled("Model.update").__get__(object())
    copyreg.pickle(type(function), lambda each: (compiled, (each.__qualname__,)))
    copyreg.pickle(type(method), lambda each: (getattr, (each.__self__, each.__name__)))
