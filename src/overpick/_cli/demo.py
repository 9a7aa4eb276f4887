"""`overpick demo`."""

from pathlib import Path

from overpick._cli.options import Html, Jobs, Json
from overpick._cli.outputs import check_output, is_report

_DATA = Path(__file__).parents[1] / "_demo"
_INTRODUCTION = (
    "A random search tried 100 random forests on scikit-learn's handwritten digits, "
    "and scored each on the same 200 examples."
)
_CLIMB = (
    "A hill climb then tried 200 sets of pixels for naive Bayes, each a small change to the best "
    "so far on those examples. Such a search piles up luck."
)


def run(
    *, save: Path | None = None, html: Html = None, jobs: Jobs = None, json: Json = False
) -> None:
    """Audit a real random search and a real hill climb, and check both on held-out examples.

    Parameters
    ----------
    save
        Also write the random search's table to this CSV file, to try the other commands on.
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
    held_out = audit(search, fresh=read(_DATA / "search_held_out.csv"), rng=0, n_jobs=jobs)
    climb = audit(read(_DATA / "climb.csv"), adaptive="scores", rng=0, n_jobs=jobs)
    climb_held_out = audit(climb.results, fresh=read(_DATA / "climb_held_out.csv"), rng=0)
    check = Summary(found).check(held_out)
    if html is not None:
        from overpick._report.html import report_page

        report_page(found, html, introduction=_INTRODUCTION, check=check)
    if save is not None:
        with replacing(save) as stream:
            stream.write(table)
    if json:
        second = climb.to_dict() | {"held_out_score": climb_held_out.estimate}
        show(to_json(found.to_dict() | {"held_out_score": held_out.estimate, "climb": second}))
    else:
        words = Summary(climb)
        second_part = [_CLIMB, f"{words.headline} {words.luck}", words.check(climb_held_out)]
        blocks = [paragraph(_INTRODUCTION), str(found), *map(paragraph, [check, *second_part])]
        show("\n\n".join(blocks))
