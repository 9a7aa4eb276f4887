import re
from dataclasses import replace

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from overpick import Diagnostic, Results, audit
from overpick._data.access import with_notes
from overpick._data.results import reading_of
from overpick._output.terminal import printable

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
MARKUP = [*"`*_[]()<>|$@#&~!:\\-+=. \n\x1b", "a", "1", "www.", "http://", "&lt;", "``"]


def parsed(markdown):
    """The document's structure, its code spans, and its other text."""
    tokens = [part for token in PARSER.parse(markdown) for part in token.children or [token]]
    code = [token.content for token in tokens if token.type == "code_inline"]
    text = " ".join(token.content for token in tokens if token.type == "text")
    return [token.type for token in tokens if token.type not in ("text", "code_inline")], code, text


@pytest.fixture(scope="module")
def markdown_for(correct):
    """A summary in which the name is the winner's, and starts a note and a diagnostic."""
    table = correct(60, 3)
    table[:, 0] = True

    def make(name):
        results = Results.from_correct(table, names=[name, "other", "third"])
        found = audit(with_notes(results, f"{name} was read."), costs=[1, 2, 3], n_splits=20, rng=0)
        return replace(found, diagnostics=(Diagnostic("any", f"{name} is odd."),)).to_markdown()

    return make


@settings(max_examples=100)
@given(name=st.lists(st.sampled_from(MARKUP), min_size=1, max_size=8).map("".join))
@example(name="1. first")
@example(name="@octocat fixes #12 :smile: GH-3 me@example.com")
@example(name="a\\|b")
def test_no_name_changes_the_document_against_a_parser(name, markdown_for):
    structure, code, text = parsed(markdown_for(name))
    assert structure == parsed(markdown_for("name"))[0]
    assert not re.search(r"[@#$\x1b]|www\.|://|GH-|:\w+:", text)
    if name.strip(" "):
        assert code.count(printable(name)) >= 2  # the headline and the table


def test_command_prints_the_findings_as_markdown(cli, tmp_path):
    table = tmp_path / "t.csv"
    cli("demo", "--save", table)
    outcome = cli("audit", table, "--markdown")
    structure, code, text = parsed(outcome.out)
    headline = cli("audit", table).out.splitlines()[2]
    assert " ".join([code[0], *text.split()]).startswith(headline)
    assert structure.count("tr_open") == 7
    assert "failed" in cli("audit", table, "--markdown", "--require-score", "0.99").out
    assert cli("audit", table, "--markdown", "--json").status == 2


def test_ordinary_words_are_not_set_as_code(kind, audits):
    found = audits(kind)
    pieces = " ".join([*map(printable, found.results.names), reading_of(found.results)])
    for span in parsed(found.to_markdown())[1]:
        assert span in pieces or "=" in span or span.startswith("--") or "..." in span
