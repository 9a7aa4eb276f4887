"""`overpick convert`."""

import io
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

from cyclopts import Parameter

from overpick._cli.options import Jobs, Json
from overpick._cli.outputs import check_output, is_converted_table
from overpick._cli.reading import Reading

if TYPE_CHECKING:
    from overpick._readers.conversion import Conversion

# It takes the paths after it too, since they may be the rest of a wildcard.
_OUTPUT = Parameter(
    alias="-o", consume_multiple=1, allow_repeating=False, metavar="FILE", show_default=False
)


def run(
    *paths: Annotated[str, Parameter(allow_leading_hyphen=False)],
    output: Annotated[tuple[str, ...], _OUTPUT] = ("-",),
    reading: Reading | None = None,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Write result files as one CSV table, as overpick understood them.

    The table has a row for each example and a column for each candidate, and overpick reads it
    back without flags.

    Parameters
    ----------
    paths
        Tables, logs or folders of them; - is standard input.
    output
        The CSV file to write, which may replace only a converted table. Default: standard output.
    """
    from overpick._output.files import replacing
    from overpick._output.plain_data import to_json
    from overpick._output.terminal import paragraph, show
    from overpick._readers.conversion import convert
    from overpick._util.errors import InputError

    target, *following = output
    if target == "-" and json:
        raise InputError("--json describes the table that was written: name its file with -o.")
    conversion = convert((*paths, *following), target, replace(reading or Reading(), n_jobs=jobs))
    sentences = "\n".join(map(paragraph, conversion.sentences))
    if target == "-":
        _write(conversion, sys.stdout.buffer)
        print(sentences, file=sys.stderr)
        return
    check_output("-o", Path(target), is_converted_table)
    if following and Path(target).is_file() and is_converted_table(Path(following[0])):
        raise InputError(
            f"{target} may be a file to read, like {following[0]} after it. To replace it, put "
            "-o after the files to read."
        )
    with replacing(target) as stream:
        _write(conversion, stream)
    show(to_json(conversion) if json else sentences)


def _write(conversion: "Conversion", stream: BinaryIO) -> None:
    """Keep names exact for a file or a pipe, and spell out their escapes for a terminal."""
    from overpick._output.terminal import printable

    if stream.isatty():
        conversion.write(table := io.BytesIO())
        stream.write("\n".join(map(printable, table.getvalue().decode().split("\n"))).encode())
    else:
        conversion.write(stream)
    stream.flush()
