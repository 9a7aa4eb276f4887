"""The display methods that all results share. Each loads its library when it is first used."""

from typing import Any, Literal, get_args

from overpick._output.frames import columns_of, frame_of
from overpick._output.plain_data import fields_of
from overpick._util.checks import one_of

Library = Literal["pandas", "polars", "pyarrow"]


class Displayable:
    """Gives a result dataclass its JSON-ready form, its data frame and its look in a notebook."""

    def to_dict(self) -> dict[str, Any]:
        """Give the result as plain data.

        Returns
        -------
        dict
            JSON-ready values under the attribute names. NaN and infinity become None.

        Examples
        --------
        >>> from overpick import seal
        >>> seal(4).to_dict()
        {'search': [...], 'sealed': [...]}
        """
        return fields_of(self)

    def to_frame(self, library: Library | None = None) -> Any:
        """Give the result as a data frame.

        Parameters
        ----------
        library : {"pandas", "polars", "pyarrow"}, optional
            By default the first of these that is installed.

        Returns
        -------
        DataFrame or pyarrow.Table
            The records or arrays that the result holds, or else one row.

        Examples
        --------
        >>> from overpick import seal
        >>> seal(4).to_frame("pyarrow").column_names
        ['position', 'is_sealed']
        """
        chosen = None if library is None else one_of("library", library, get_args(Library))
        return frame_of(self._columns(), [chosen] if chosen else get_args(Library))

    def _columns(self) -> dict[str, Any]:
        return columns_of(self)

    def _repr_html_(self) -> str:
        from overpick._output.notebook import cell_of

        return cell_of(self, self._columns())
