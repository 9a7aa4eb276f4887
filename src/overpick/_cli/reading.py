"""The flags that say how to read result files, for every command that takes them."""

import os
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from overpick._readers.options import ReadOptions
from overpick._util.errors import InputError

if TYPE_CHECKING:
    from overpick._data.results import Results


@Parameter(name="*", group="Reading files", show_default=False)
@dataclass(frozen=True, kw_only=True)
class Reading(ReadOptions):
    __doc__ = ReadOptions.__doc__  # the help of each flag

    n_jobs: Annotated[int | None, Parameter(parse=False)] = None

    def read(self, *paths: str | os.PathLike[str], n_jobs: int | None = None) -> "Results":
        from overpick._readers.read import read_table, results_of

        if "" in paths:  # it would stand for the current folder
            raise InputError("A path is empty. Check the shell variable that should hold it.")
        return results_of(read_table(paths, replace(self, n_jobs=n_jobs)), self)
