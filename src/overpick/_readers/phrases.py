"""Pieces of notes and messages, and the choice of one name among several."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import reduce
from hashlib import blake2b

from overpick._readers.questions import InapplicableError
from overpick._util import text as words
from overpick._util.errors import argument_name
from overpick._util.text import distinct_names

_LONGEST_QUOTE = 60
_LONGEST_ID = 120


def quoted(text: str) -> str:
    """Quote a cell or a name, cut to a length that suits a message."""
    return repr(text if len(text) <= _LONGEST_QUOTE else text[: _LONGEST_QUOTE - 3] + "...")


def abridged(id_: str) -> str:
    """Shorten an id that is a whole prompt, which would widen every cell of an array of ids."""
    if len(id_) <= _LONGEST_ID:
        return id_
    return f"{id_[: _LONGEST_ID - 20]}... {digest(id_)}"


def digest(text: str) -> str:
    return blake2b(text.encode(errors="backslashreplace"), digest_size=8).hexdigest()


def all_abridged(ids: Iterable[str]) -> list[str]:
    texts = list(ids)
    return texts if max(map(len, texts), default=0) <= _LONGEST_ID else [*map(abridged, texts)]


def listed(names: Iterable[str], most: int = 6) -> str:
    """Quote the first few names, and count the rest."""
    return words.listed(map(quoted, names), most)


def chosen(wanted: str, choices: Collection[str], keyword: str, place: str) -> str:
    """Return the choice that an option names, in any letter case."""
    if wanted in choices:
        return wanted
    for choice in choices:
        if choice.casefold().strip("()") == wanted.strip().casefold():
            return choice
    keyword = keyword.removeprefix("--")
    offer = f"Choose from {listed(choices, 20)}." if choices else "Leave it out."
    message = f"{place} has no {quoted(wanted)} for {argument_name(keyword)}. {offer}"
    raise InapplicableError(message, keyword)


def told_apart(names: Sequence[str], *details: Sequence[str]) -> list[str]:
    """Make names distinct, by adding to equal names the first details in which they differ."""
    return list(distinct_names(reduce(detailed, details, names)))


def detailed(names: Sequence[str], details: Sequence[str]) -> Sequence[str]:
    """Add its detail to each name whose namesakes have another."""
    variety = Counter(name for name, _ in set(zip(names, details, strict=True)))
    return [
        f"{name} ({text})" if variety[name] > 1 and text else name
        for name, text in zip(names, details, strict=True)
    ]
