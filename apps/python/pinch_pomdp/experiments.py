"""`batch` and `report`, which work on files. The `pinch` program does the work, since each job of a
batch needs a process of its own."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sysconfig
import warnings
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from . import _core
from .errors import InputError, InputWarning, InternalError, OutputError

StrPath = str | os.PathLike[str]


def _program() -> str:
    """The one that was built or installed with this module, if it is not on the path."""
    package = Path(_core.__file__).parent
    folders = [package.parent / "bin", package.parents[1] / "bin", sysconfig.get_path("scripts")]
    found = shutil.which("pinch", path=os.pathsep.join([*map(str, folders), *os.get_exec_path()]))
    if found is None:
        raise InternalError("the pinch program is not installed beside the package, or on the path")
    return found


def _run(command: str, paths: Iterable[StrPath], options: Iterable[tuple[str, object]]) -> str:
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options if value is not None]
    done = subprocess.run([_program(), command, *flags, "--", *paths], capture_output=True,
                          stdin=subprocess.DEVNULL, errors="replace")
    # Status 1 says that a job failed, which its result shows.
    if done.returncode not in (0, 1):
        error = {2: InputError, 3: OutputError}.get(done.returncode, InternalError)
        raise error(done.stderr.strip().removeprefix("pinch: error: "))
    for line in done.stderr.splitlines():
        if line.startswith("pinch: warning: "):
            warnings.warn(line.removeprefix("pinch: warning: "), InputWarning, stacklevel=3)
    return done.stdout


def _listed(values: Iterable[object]) -> str | None:
    return values if isinstance(values, str) else ",".join(map(str, values)) or None


def batch(models: StrPath | Sequence[StrPath], output: StrPath, *, methods: Iterable[str] = (),
          vary: Mapping[str, Iterable[float | str]] | None = None, seeds: Iterable[int] = (),
          **options: float | str | None) -> list[dict[str, Any]]:
    """Solves model files, or folders of them, and returns the rows of the summary in `output`.

    Args:
        methods: Each runs on each model; by default "auto".
        vary: The values of options to run with, in every combination, as in {"points": [10, 100]}.
        seeds: Each run is repeated under each.
        options: Others of `pinch batch`, such as time_limit=10, gap="1%" or jobs=4.
    """
    varied = [("vary", f"{name.replace('_', '-')}={_listed(values) or ''}")
              for name, values in (vary or {}).items()]
    printed = _run("batch", [models] if isinstance(models, (str, os.PathLike)) else models,
                   [("output", os.fspath(output)), ("method", _listed(methods)),
                    ("seeds", _listed(seeds)), *varied, *options.items(), ("json", "true")])
    rows: list[dict[str, Any]] = json.loads(printed)["results"]
    return rows


def report(*files: StrPath, output: StrPath = "report.html",
           **options: float | str | None) -> list[Path]:
    """Draws a model, policies, traces and batches on one page, and returns the files written.

    The options are those of `pinch report`, such as title="Tiger" or gap="1%".
    """
    printed = _run("report", files, [("output", os.fspath(output)), *options.items()])
    return [Path(line.removeprefix("wrote    ")) for line in printed.splitlines()]
