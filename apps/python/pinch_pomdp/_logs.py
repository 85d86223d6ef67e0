"""Hands a table in memory to the one reader of logs."""

import csv
import tempfile
from typing import IO, Any

import numpy as np

from .errors import InputError

COLUMNS = ("episode", "step", "action", "observation", "reward")


def as_csv(table: Any) -> IO[str]:
    """A temporary file with the columns of a mapping, a data frame or a record array."""
    titles = table.keys() if hasattr(table, "keys") else np.asarray(table).dtype.names
    if titles is None:
        raise InputError("log must be a path, or a table with named columns")
    columns = {title: np.asarray(table[title]) for title in titles if str(title).lower() in COLUMNS}
    if len({column.shape for column in columns.values()}) > 1 or any(
            column.ndim != 1 for column in columns.values()):
        raise InputError("the columns of log must be lists of one length")
    file = tempfile.TemporaryFile("w+", encoding="utf-8", newline="")
    writer = csv.writer(file)
    writer.writerow(columns)
    # A data frame marks a missing cell with NaN, which would otherwise become a name.
    writer.writerows(zip(*(["" if cell != cell else cell for cell in column.tolist()]
                           for column in columns.values())))
    file.seek(0)
    return file
