"""Reads the files that ship with gitmem: the built-in kinds and the hooks."""

import os

_PACKAGE = os.path.dirname(os.path.abspath(__file__))


def _folder(name: str) -> str:
    packaged = os.path.join(_PACKAGE, "_data", name)
    # A source checkout keeps these folders at its top; only the wheel has them inside the package.
    return packaged if os.path.isdir(packaged) else os.path.join(os.path.dirname(_PACKAGE), name)


def read(folder: str, name: str) -> str:
    with open(os.path.join(_folder(folder), name), encoding="utf-8") as file:
        return file.read()


def built_in_schemas() -> dict[str, str]:
    """The schema files that a new repository gets, by their path in it."""
    names = sorted(name for name in os.listdir(_folder("schema")) if name != "_base.yaml")
    return {f"schema/{name}": read("schema", name) for name in names if name.endswith(".yaml")}
