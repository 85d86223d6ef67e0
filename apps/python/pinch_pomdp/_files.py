"""The formats of files, and pickling. A pickle holds the same text as a file, so it lasts."""

from collections.abc import Callable, Sequence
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


def restore_agent(player: _core.Player, seed: int, state: dict[str, Any]) -> _core.Agent:
    agent = _core.Agent(player, state["belief"], seed=seed)
    agent.state = state
    return agent


def call(name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> object:
    """Calls a compiled function by its dotted name, since pickle cannot refer to one."""
    function: Any = _core
    for part in name.split("."):
        function = getattr(function, part)
    return function(*arguments, **keywords)
