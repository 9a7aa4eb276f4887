"""`overpick demo`."""

from pathlib import Path

from overpick._cli.options import Html, Jobs, Json
from overpick._cli.outputs import check_output, is_report

_DATA = Path(__file__).parents[1] / "_demo"
_INTRODUCTION = (
    "A random search tried 100 random forests on scikit-learn's handwritten digits, "
    "and scored each on the same 200 examples."
)


def run(
    *, save: Path | None = None, html: Html = None, jobs: Jobs = None, json: Json = False
) -> None:
    """Audit a real scikit-learn search, then check the answer on held-out examples.

    Parameters
    ----------
    save
        Also write the search's table to this CSV file, to try the other commands on.
    """
    from overpick._api.audit import audit
    from overpick._output.files import replacing
    from overpick._output.plain_data import to_json
    from overpick._output.terminal import paragraph, show
    from overpick._readers.read import read
    from overpick._report.sentences import Summary

    table = (_DATA / "search.csv").read_bytes()
    check_output("--save", save, lambda path: path.read_bytes() == table)
    check_output("--html", html, is_report)
    search = read(_DATA / "search.csv")
    found = audit(search, rng=0, n_jobs=jobs)
    held_out = audit(search, fresh=read(_DATA / "held_out.csv"), rng=0, n_jobs=jobs)
    check = Summary(found).check(held_out)
    if html is not None:
        from overpick._report.html import report_page

        report_page(found, html, introduction=_INTRODUCTION, check=check)
    if save is not None:
        with replacing(save) as stream:
            stream.write(table)
    if json:
        show(to_json(found.to_dict() | {"held_out_score": held_out.estimate}))
    else:
        show(f"{paragraph(_INTRODUCTION)}\n\n{found}\n\n{paragraph(check)}")
