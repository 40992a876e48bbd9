"""A small workspace with something of everything in it.

`python -m tests.small_workspace` stores one in the current format, for later versions to be tested on.
"""

import lzma
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb

from cemcore import Workspace
from cemcore.domain.labels import Label
from cemcore.simulate import WellPlan, simulate_well
from cemcore.store import schema

FORMATS = Path(__file__).parent / "store" / "formats"


def small_case(name, seed=0, rows=300):
    plan = WellPlan(name, seed, rows=rows, bed_m=8.0, azimuths=36, has_waveform=False)
    case = simulate_well(plan).case
    return replace(case, channels=tuple(replace(each, values=each.values.round(1)) for each in case.channels))


def build(path):
    workspace = Workspace(path)
    for seed, name in enumerate(("North", "South")):
        workspace.add_case(small_case(name, seed))
        for source in ("sonic", "ultrasonic"):
            workspace.add_labels(name, [Label(1500, 1520, source, 1), Label(1520, 1540, source, 5)], author="Simulated")
    workspace.undo(workspace.add_labels("North", [Label(1505, 1510, "sonic", 3)], author="Simulated"), "Simulated")
    workspace.add_tag("South", 1512, 1516.5, "channel", "Høy side", "Simulated")
    workspace.train()
    return workspace


def contents(path):
    """The number of rows in every table, and a digest of them. It reads the file as it is, with no migration."""
    with duckdb.connect(path) as db:
        tables = db.execute("SELECT schema_name || '.' || table_name FROM duckdb_tables()").fetchall()
        return {
            table.removeprefix("main."): db.execute(f"SELECT count(*), sum(hash(t)) FROM {table} t").fetchall()[0]
            for (table,) in tables
        }


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        stored = FORMATS / f"format{len(schema.MIGRATIONS)}.duckdb.xz"
        stored.write_bytes(lzma.compress(build(Path(folder) / "small.duckdb").path.read_bytes()))
    print(f"Wrote {stored}")
