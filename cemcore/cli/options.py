"""The options that several commands share. Each hands its command a value that is already parsed."""

from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cemcore.domain.errors import InputError

if TYPE_CHECKING:
    from cemcore.domain.settings import Setting

Decorator = Callable[[Callable[..., None]], Callable[..., None]]

FILE = click.Path(dir_okay=False, path_type=Path)
ANY_PATH = click.Path(path_type=Path)  # unchecked, since the readers say more plainly what is wrong with a path


def repeated(*names: str, form: str, parse: Callable[[tuple[str, ...]], object], help: str) -> Decorator:
    """Make an option that may repeat, and is written like `form`. `parse` raises `ValueError` for any other text."""

    def parsed(_context: click.Context, _option: click.Parameter, given: tuple[str, ...]) -> object:
        for text in given:
            try:
                parse((text,))
            except ValueError:
                raise InputError(f"Write {names[0]} as {form}, not as {text!r}.") from None
        return parse(given)

    return click.option(*names, multiple=True, metavar=form, callback=parsed, help=help)


def together(*options: Decorator) -> Decorator:
    """Make one decorator of several options."""
    return lambda command: reduce(lambda inner, option: option(inner), reversed(options), command)


def pairs(given: tuple[str, ...]) -> dict[str, str]:
    """Split texts like `KEY=VALUE`. The keys come in lower case."""
    return {key.strip().lower(): value.strip() for key, value in (each.split("=", 1) for each in given)}


def _settings(given: tuple[str, ...]) -> tuple["Setting", ...]:
    from cemcore.domain.settings import Setting

    def setting(key: str, text: str) -> Setting:
        try:
            return Setting(key, float(text))
        except ValueError:
            raise InputError(f"{key} must be a number such as 7.625, not {text!r}.") from None

    return tuple(setting(key, text) for key, text in pairs(given).items())


json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON only.")
run_option = click.option("--run", type=int, help="A run's number. Default: the latest run of the default method.")
scale_option = click.option("--scale", help="five, good_bad, six or one of your own. Default: the team's.")
author_option = click.option("--author", help="Your name. Default: your account's name.")
encoding_option = click.option("--encoding", metavar="NAME", help="The code page of the text, such as cp1251 or gbk.")
settings_option = repeated(
    "--set", "settings", form="KEY=VALUE", parse=_settings, help="Such as casing_od_in=7. A wrong key lists them all."
)
scope_options = together(
    click.option("--top-m", type=float, help="Report on no depth above this."),
    click.option("--bottom-m", type=float, help="Report on no depth below this."),
    click.option("--full", is_flag=True, help="Draw every depth to scale, and list every interval."),
    click.option("--depth-scale", type=click.IntRange(20), help="200 for 1:200. Default: 200, or smaller to fit."),
)
columns_option = repeated(
    "--map", "columns", form="FIELD=COLUMN", parse=pairs, help="Name the column of a field, such as top or bottom."
)
