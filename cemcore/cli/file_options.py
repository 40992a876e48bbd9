"""The options that say how to read a file, which the importing commands share."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import click

from cemcore.domain.errors import InputError

ANY_PATH = click.Path(path_type=Path)  # unchecked, since the readers say more plainly what is wrong with a path
encoding_option = click.option("--encoding", metavar="NAME", help="The code page of the text, such as cp1251 or gbk.")
columns_option = click.option(
    "--map", "columns", multiple=True, metavar="FIELD=COLUMN", help="Name the column of a field, such as top or bottom."
)


def pairs(given: Iterable[str], option: str, form: str) -> dict[Any, str]:
    """Split the values of a repeated `KEY=VALUE` option. The keys come in lower case."""
    if wrong := [each for each in given if "=" not in each]:
        raise InputError(f"Write {option} as {form}, not as {wrong[0]!r}.")
    return {key.strip().lower(): value.strip() for key, value in (each.split("=", 1) for each in given)}
