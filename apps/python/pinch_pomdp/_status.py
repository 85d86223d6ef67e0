"""A line of progress, redrawn in place."""

import sys
import threading
from contextlib import suppress


def is_watched() -> bool:
    """Whether a person sees standard error, and no other worker is drawing there too."""
    processes = sys.modules.get("multiprocessing")
    if threading.current_thread() is not threading.main_thread() or (
            processes is not None and processes.parent_process() is not None):
        return False
    with suppress(AttributeError, ValueError):
        return type(sys.stderr).__module__.startswith("ipykernel") or sys.stderr.isatty()
    return False


class StatusLine:
    def __init__(self, wanted: bool | None) -> None:
        self.wanted = wanted
        self.width = 0

    def show(self, status: object) -> None:
        if self.wanted is None:
            self.wanted = is_watched()
        if self.wanted:
            text = str(status).ljust(self.width)
            self.width = len(text)
            write(f"\r{text}")

    def wipe(self) -> None:
        if self.width > 0:
            write(f"\r{'':{self.width}}\r")


def write(text: str) -> None:
    # A terminal that has hung up must not end the work.
    with suppress(OSError, ValueError):
        print(text, end="", file=sys.stderr, flush=True)
