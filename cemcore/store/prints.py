"""The pictures of the prints that cases were read from."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import polars as pl

from cemcore.domain.cases import SourceFile, sources_of
from cemcore.domain.digests import digest
from cemcore.domain.intervals import Interval
from cemcore.domain.prints import Layout, Picture, PrintTrack, Redrawn, Tile
from cemcore.store.sql import Cursor, as_frame, execute_on, insert, records


def write(db: Cursor, key: int, files: Sequence[SourceFile]) -> None:
    """Store the pictures that these files bring, and delete what belongs to files that the case no longer has."""
    traced = "SELECT name FROM channels WHERE case_id = $1 AND traced IS NOT NULL"
    names = {name for (name,) in db.execute(traced, [key]).fetchall()}
    replace_redrawn(db, key, [each for each in redrawn(db, key) if each.channel in names])
    kept = [each.sha256 for each in files if not each.picture]
    query = "DELETE FROM prints WHERE case_id = ? AND NOT list_contains(?::TEXT[], sha256) RETURNING sha256"
    for (sha256,) in db.execute(query, [key, kept]).fetchall():
        db.execute(f"DROP TABLE {_tiles(key, sha256)}")
    for sha256, picture in {each.sha256: each.picture for each in files if each.picture}.items():
        source = next(iter(sources_of(each.role for each in picture.tracks)), "sonic")
        tracks = msgspec.json.encode(picture.tracks, enc_hook=float).decode()
        db.execute("INSERT INTO prints VALUES (?, ?, ?, ?, ?)", [key, sha256, source, picture.width, tracks])
        execute_on(db, as_frame(picture.tiles), f"CREATE TABLE {_tiles(key, sha256)} AS FROM incoming")
        if layout := picture.layout:
            unscaled = replace(layout, tracks=tuple(replace(each, low=0, high=0) for each in layout.tracks))
            db.execute("INSERT INTO print_layouts VALUES (?)", [msgspec.json.encode(unscaled, enc_hook=float).decode()])


def read(db: Cursor, key: int, window: Interval, pixel_m: float) -> list[Picture]:
    """Read a case's prints within a window, each shifted as its source is.

    The tiles are those whose rows are closest in size to the pixels.
    """

    def picture(sha256: str, width: int, tracks: str, shift_m: float) -> Picture:
        query = f"""
            SELECT top_m + $1 AS top_m, bottom_m + $1 AS bottom_m, row_m, image FROM {_tiles(key, sha256)}
            WHERE bottom_m > $2 AND top_m < $3
                AND row_m = (SELECT arg_min(row_m, abs(ln(row_m / $4))) FROM {_tiles(key, sha256)})
            ORDER BY top_m"""
        tiles = records(db, Tile, query, shift_m, window.top_m - shift_m, window.bottom_m - shift_m, pixel_m)
        return Picture(tuple(tiles), width, msgspec.json.decode(tracks, type=tuple[PrintTrack, ...]))

    query = """SELECT sha256, width, tracks, coalesce(shift_m, 0) AS shift_m
               FROM prints LEFT JOIN shifts USING (case_id, source) WHERE case_id = ? ORDER BY prints.rowid"""
    return records(db, picture, query, key)


def _tiles(key: int, sha256: str) -> str:
    """Name a print's own table. In one that twenty prints shared, reading a tile took ten times as long."""
    return f"signals.print{key}_{digest(sha256)[:16]}"


def redrawn(db: Cursor, key: int) -> list[Redrawn]:
    """Return the stretches that people have redrawn, at their depths as logged. A later one covers an earlier one."""
    rows = db.execute("SELECT stretch FROM redrawn WHERE case_id = ? ORDER BY position", [key]).fetchall()
    return [msgspec.json.decode(stretch, type=Redrawn) for (stretch,) in rows]


def replace_redrawn(db: Cursor, key: int, stretches: Sequence[Redrawn]) -> None:
    db.execute("DELETE FROM redrawn WHERE case_id = ?", [key])
    rows = pl.DataFrame({"stretch": [msgspec.json.encode(each).decode() for each in stretches]})
    insert(db, "redrawn", rows.with_row_index("position"), case_id=key)


def layouts(db: Cursor) -> list[Layout]:
    rows = db.execute("SELECT layout FROM print_layouts ORDER BY rowid DESC").fetchall()
    return [msgspec.json.decode(layout, type=Layout) for (layout,) in rows]
