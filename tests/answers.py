"""Snapshots of what the physics and each method answer, filed under the versions that decide those answers.

`python -m tests.answers` writes the snapshots of new versions. It leaves an existing one alone, since a change of
answers needs a new version. Only for a version that was never released, add `--rewrite`.

The three labelled wells are simulated. They are stored, so that a change to the simulator is no change of answers.
"""

import argparse
import json
import lzma
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from cemcore import Workspace
from cemcore.domain.scales import FIVE
from cemcore.learning import physics
from cemcore.learning.methods import METHODS
from cemcore.learning.versions import answer_versions

SNAPSHOTS = Path(__file__).with_name("snapshots")
SUBJECTS = ("physics", *METHODS)
TOLERANCE = 2e-3  # absolute and relative: above the noise of another processor, and below what moves a grade


def stored_wells(folder):
    path = Path(folder) / "wells.duckdb"
    path.write_bytes(lzma.decompress((SNAPSHOTS / "wells.duckdb.xz").read_bytes()))
    return Workspace(path)


def snapshot_path(subject):
    versions = answer_versions(METHODS[subject]).values() if subject in METHODS else [str(physics.VERSION)]
    return SNAPSHOTS / f"{subject}-{'.'.join(versions)}.json"


def answers(workspace, subject):
    """Return every column of the subject's answers, by name. Wording that is only displayed is left out."""
    tables = _method_tables(workspace, subject) if subject in METHODS else _physics_tables(workspace)
    return {
        f"{name} {column.name}": column.to_list()
        for name, table in tables
        for column in table.drop("note", "evidence", strict=False).with_columns(
            pl.selectors.float().cast(pl.Float64).fill_nan(None).round(4)
        )
    }


def _physics_tables(workspace):
    for name in (case.name for case in workspace.cases()):
        assessment = workspace.assessment(name)
        yield from ((f"{name} {source}", table) for source, table in assessment.features.items())
        yield from ((f"{name} {source} rules", table) for source, table in workspace.draft(name).items())
        yield f"{name} references", pl.DataFrame([asdict(each) for each in assessment.references])
        yield f"{name} detections", pl.DataFrame([asdict(each) for each in assessment.detections])


def _method_tables(workspace, method):
    predictions = workspace.predictions(workspace.train(method).id)
    for (case, source), table in predictions.group_by("case", "source", maintain_order=True):
        yield f"{case} {source}", table.select("top_m", "predicted", "confidence")
    if method == "default":
        yield "taught", _taught_grades(workspace)


def _taught_grades(workspace):
    """The wells' labels follow the scale, and teach little. On other cut-offs, they have a standard to teach.

    Only mean grades are kept, since another processor may grow a slightly different tree.
    """
    lenient = (0.05, 0.2, 0.4, 0.6)
    workspace.save_scale(replace(FIVE, bond_cutoffs=lenient, coverage_cutoffs=lenient))
    predictions = workspace.predictions(workspace.train().id)
    workspace.save_scale(FIVE)
    return predictions.group_by("source", maintain_order=True).agg(pl.col("predicted").mean())


def differences(stored, found):
    """Return the names of the columns that differ by more than noise."""

    def close(old, new):
        if isinstance(old, float) and isinstance(new, float):
            return old == new or abs(old - new) <= TOLERANCE * (1 + abs(old))
        return old == new

    def same(old, new):
        return old is not None and new is not None and len(old) == len(new) and all(map(close, old, new))

    return [name for name in stored | found if not same(stored.get(name), found.get(name))]


def write(workspace, subject):
    lines = [f"{json.dumps(name)}: {json.dumps(values)}" for name, values in answers(workspace, subject).items()]
    for older in SNAPSHOTS.glob(f"{subject}-*.json"):
        older.unlink()
    snapshot_path(subject).write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    print(f"Wrote {snapshot_path(subject)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rewrite", action="store_true", help="Replace the snapshots of the current versions too.")
    rewrite = parser.parse_args().rewrite
    with TemporaryDirectory() as folder:
        wells = stored_wells(folder)
        for subject in SUBJECTS:
            if rewrite or not snapshot_path(subject).exists():
                write(wells, subject)
