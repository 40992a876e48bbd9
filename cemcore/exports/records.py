"""Labels, zones and tags as the tables that their readers take back unchanged."""

from collections.abc import Sequence

import polars as pl

from cemcore.domain.causes import Tag
from cemcore.domain.intervals import Interval
from cemcore.domain.labels import Label
from cemcore.domain.scales import Scale
from cemcore.domain.zones import Zone


def label_table(case: str, layers: Sequence[Label], scale: Scale) -> pl.DataFrame:
    """Tabulate every author's labels, oldest first, so that the same ones hold once they are imported."""
    flags = dict.fromkeys(("blind", "unsure", "assisted"), pl.Boolean)
    table = _table(case, layers, source=pl.String, label=pl.Int8, author=pl.String, **flags)
    names = pl.col("label").replace_strict(scale.numbers, scale.classes, return_dtype=pl.String)
    return _exact(table.with_columns(class_name=names, scale=pl.lit(scale.name)))


def zone_table(case: str, zones: Sequence[Zone]) -> pl.DataFrame:
    table = _table(case, zones, **dict.fromkeys(("name", "purpose", "criticality", "reported"), pl.String))
    rules = [zone.rule and zone.rule.text("m", decimals=6) for zone in zones]
    return _exact(table.with_columns(rule=pl.Series(rules, dtype=pl.String)))


def tag_table(case: str, tags: Sequence[Tag]) -> pl.DataFrame:
    """Tabulate the tags with those that they hide, oldest first, so that the same ones stand once they are imported.

    The time is text, since a spreadsheet would drop its zone and its microseconds.
    """
    tags = sorted(dict.fromkeys(each for tag in tags for each in (*tag.earlier, tag)), key=lambda tag: tag.id)
    table = _table(case, tags, cause=pl.String, note=pl.String, author=pl.String)
    return _exact(table.with_columns(time=pl.Series([tag.time.isoformat() for tag in tags], dtype=pl.String)))


def _table(case: str, records: Sequence[Interval], **fields: type[pl.DataType]) -> pl.DataFrame:
    schema: dict[str, type[pl.DataType]] = {"top_m": pl.Float64, "bottom_m": pl.Float64, **fields}
    rows = [(case, *(getattr(record, name) for name in schema)) for record in records]
    return pl.DataFrame(rows, {"case": pl.String, **schema}, orient="row")


def _exact(table: pl.DataFrame) -> pl.DataFrame:
    """Mark the bounds as exact. Otherwise a reader takes 150-177, 178-187 as inclusive, and closes the gap."""
    return table.with_columns(bounds=pl.lit("exact"))
