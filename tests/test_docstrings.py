"""Every public function, class and result field is documented in numpydoc's form."""

import dataclasses
import inspect
import re
import typing
from functools import cached_property

import pytest

import overpick
from overpick._data.table import Table

OWNERS = [overpick, *(getattr(overpick, name) for name in overpick._MODULES)]
EXPORTED = {f"{one.__name__}.{name}": getattr(one, name) for one in OWNERS for name in one.__all__}


def classes_in(annotation):
    """Our own dataclasses among the parts of a type."""
    if dataclasses.is_dataclass(annotation) and annotation.__module__.startswith("overpick."):
        yield annotation
    for part in typing.get_args(annotation):
        yield from classes_in(part)


def public_fields(owner):
    fields = dataclasses.fields(owner) if dataclasses.is_dataclass(owner) else ()
    storage = Table.__annotations__ if issubclass(owner, Table) else ()
    return [one for one in fields if one.name[0] != "_" and one.name not in storage]


def members(owner):
    """Public methods and properties, wherever in overpick they were defined."""
    found = {name: inspect.getattr_static(owner, name) for name in dir(owner) if name[0] != "_"}
    functions = {
        name: one.fget
        if isinstance(one, property)
        else getattr(one, "func", getattr(one, "__func__", one))
        for name, one in found.items()
    }
    return {
        name: (function, isinstance(found[name], property | cached_property))
        for name, function in functions.items()
        if inspect.isfunction(function)
    }


def reachable():
    """The exported functions and classes, the results that they return, and all their methods."""
    functions, properties, classes, waiting = {}, {}, {}, list(EXPORTED.items())
    while waiting:
        name, one = waiting.pop()
        if not isinstance(one, type):
            functions[one] = name
            returned = inspect.signature(one).return_annotation
            waiting += [(result.__name__, result) for result in classes_in(returned)]
        elif one not in classes:
            classes[one] = name
            parts = [part for field in public_fields(one) for part in classes_in(field.type)]
            for member, (function, is_property) in members(one).items():
                if is_property:
                    properties[function] = f"{name}.{member}"
                    parts += classes_in(inspect.signature(function).return_annotation)
                else:
                    waiting.append((f"{name}.{member}", function))
            waiting += [(part.__name__, part) for part in parts]
    return functions, properties, classes


FUNCTIONS, PROPERTIES, CLASSES = reachable()


def sections(documented):
    parts = re.split(r"^(\w[\w ]*)\n-{3,}\n", inspect.getdoc(documented) or "", flags=re.M)
    return dict(zip(["Summary", *parts[1::2]], parts[::2], strict=True))


def entries(section):
    """The names that have a type and a description."""
    heads = re.findall(r"^(\S.*?)(?: : .+)\n +\S|^(\*\*\w+)\n +\S", section, re.M)
    return {name.strip(" *") for head in heads for name in "".join(head).split(",")}


@pytest.mark.parametrize("function", FUNCTIONS, ids=FUNCTIONS.get)
def test_a_function_says_what_it_takes_and_returns_and_shows_it(function):
    found = sections(function)
    arguments = set(inspect.signature(function).parameters) - {"self", "cls"}
    assert found["Summary"].strip()
    assert entries(found.get("Parameters", "")) == arguments
    assert found.get("Returns", "").strip()
    assert ">>> " in found.get("Examples", "")


@pytest.mark.parametrize("owner", CLASSES, ids=CLASSES.get)
def test_a_class_explains_each_field(owner):
    found = sections(owner)
    described = entries(found.get("Attributes", "")) | entries(found.get("Parameters", ""))
    assert {field.name for field in public_fields(owner)} <= described
    assert ">>> " in found.get("Examples", "") or owner not in EXPORTED.values()


def test_each_property_has_a_docstring():
    assert [name for function, name in PROPERTIES.items() if not inspect.getdoc(function)] == []
