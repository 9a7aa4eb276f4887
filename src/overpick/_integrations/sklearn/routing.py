"""Follows scikit-learn's metadata routing, under which `fit`'s arguments can have any name."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from sklearn import get_config
from sklearn.utils.metadata_routing import MetadataRouter, get_routing_for_object

from overpick._data.labelled import as_column
from overpick._integrations.errors import as_input_error
from overpick._integrations.sklearn.targets import Column
from overpick._util.arrays import Indices


def routed_column(
    params: Mapping[str, Any], name: str, method: str, consumers: list[Any], n_rows: int
) -> Column | None:
    """What the first of `consumers` to ask gets as `name` in `method`; else `params[name]`."""
    keys: list[str] = []
    if get_config()["enable_metadata_routing"]:
        with as_input_error():
            for consumer in consumers:
                keys += _requested(get_routing_for_object(consumer), name, method)
    given = (key for key in (*keys, name) if params.get(key) is not None)
    return next((as_column(key, params[key], n_rows) for key in given), None)


def _requested(routing: Any, name: str, method: str) -> Iterator[str]:
    if isinstance(routing, MetadataRouter):
        for _, route in routing:
            yield from _requested(route.router, name, method)
    elif alias := getattr(routing, method).requests.get(name):
        yield name if alias is True else alias


@dataclass(frozen=True, eq=False)
class GivenSplits:
    """A splitter that gives set splits, and accepts the metadata that another one asks for."""

    routing: Any
    splits: list[tuple[Indices, Indices]]

    def get_n_splits(self, *data: Any, **params: Any) -> int:
        return len(self.splits)

    def split(self, *data: Any, **params: Any) -> Iterator[tuple[Indices, Indices]]:
        return iter(self.splits)

    def get_metadata_routing(self) -> Any:
        return self.routing
