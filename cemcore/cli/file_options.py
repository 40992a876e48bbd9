"""The options that say how to read a file, which the importing commands share."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cemcore.domain.errors import InputError

if TYPE_CHECKING:
    from cemcore.domain.prints import Anchor, PrintTrack

_NUMBER = r"\s*([-+]?\d*\.?\d+)\s*"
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


def parse_anchor(given: str) -> "Anchor":
    """Read `--depth-at ROW=DEPTH`."""
    from cemcore.domain.prints import Anchor

    if not (match := re.fullmatch(f"{_NUMBER}={_NUMBER}", given)):
        raise InputError(f"Write --depth-at as ROW=DEPTH, such as 2463=200, not as {given!r}.")
    return Anchor(float(match[1]), float(match[2]))


def parse_track(given: str) -> "PrintTrack":
    """Read `--track ROLE=LEFT:RIGHT,LOW:HIGH[,COLOUR]`, or `--track none`."""
    from cemcore.domain.prints import PrintTrack

    if given.strip().lower() == "none":
        return PrintTrack("none", 0, 0, 0, 0)
    if not (match := re.fullmatch(rf"\s*(\w+)\s*={_NUMBER}:{_NUMBER},{_NUMBER}:{_NUMBER}(?:,(.+))?", given)):
        raise InputError(
            "Write --track as ROLE=LEFT:RIGHT,LOW:HIGH[,COLOUR], such as amplitude=171:276,0:100,black, "
            f"not as {given!r}."
        )
    left, right, low, high = map(float, match.groups()[1:5])
    return PrintTrack(match[1].lower(), left, right, low, high, match[6] and match[6].strip())
