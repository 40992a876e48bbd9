"""The back of the report: what a checker needs to follow each verdict to its source."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import polars as pl

from cemcore.analysis.checks import Check
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.domain.cases import Case
from cemcore.domain.causes import Cause, Tag, with_earlier
from cemcore.domain.intervals import Interval
from cemcore.domain.labels import Label
from cemcore.domain.reports import Scope
from cemcore.domain.runs import Run
from cemcore.domain.settings import ORIGINS, QUANTITIES, Reference, Setting
from cemcore.domain.units import METRES_PER, DepthUnit, format_length, format_range
from cemcore.domain.zones import DEFAULT_RULE
from cemcore.exports.document import Block, Cell, Column
from cemcore.figures.diagnosis_tracks import STATES
from cemcore.learning.study.metrics import on_unseen_wells, overall

MODEL = "The model and its held-out scores"
UNTRAINED = Block(
    MODEL,
    "The grades are those of the rules method: the bond index and the solid coverage against the cut-offs above. "
    "No model was trained for them, so there are no held-out scores.",
)


def _table(
    heading: str, columns: Sequence[Column], rows: Iterable[Sequence[Cell | str]], empty: str, note: str = ""
) -> Block:
    cells = [[each if isinstance(each, Cell) else Cell(each) for each in row] for row in rows]
    return Block(heading, columns=columns, rows=cells, note=note) if cells else Block(heading, empty)


def intervals(diagnosis: Diagnosis, scope: Scope) -> Iterator[Block]:
    """Sum up what the depths count as, and then list them all in a full report."""
    covered = scope.window(diagnosis.case)
    listed = _cut(diagnosis.standing_intervals.drop("computed_state"), covered)
    yield _totals(diagnosis, covered, "" if scope.full else f"The full report lists all {listed.height:,} intervals.")
    if scope.full:
        yield _listed(diagnosis, listed)


def _cut(table: pl.DataFrame, window: Interval) -> pl.DataFrame:
    cut = table.with_columns(pl.col("top_m", "bottom_m").clip(window.top_m, window.bottom_m))
    return cut.filter(pl.col("bottom_m") > pl.col("top_m"))


def _totals(diagnosis: Diagnosis, covered: Interval, note: str) -> Block:
    unit, top_m = diagnosis.case.depth_unit, diagnosis.standing_top_m
    parts = {"All depths": covered}
    if top_m is not None and covered.top_m < top_m < covered.bottom_m:
        parts = {
            "Above the top of cement": Interval(covered.top_m, top_m),
            "Below the top of cement": Interval(top_m, covered.bottom_m),
        }
    zones = {f"{mark} {each.zone.name}": each.zone for mark, each in diagnosis.marked.items()}
    parts |= {name: zone for name, zone in zones.items() if zone.overlap_m(covered)}

    def row(name: str, part: Interval) -> list[Cell | str]:
        lengths = _cut(diagnosis.standing_intervals, part).select(
            "state", length_m=pl.col("bottom_m") - pl.col("top_m")
        )
        totals_m = {state: float(lengths.filter(state=state)["length_m"].sum()) for state in STATES}
        totals_m["unknown"] += part.length_m - sum(totals_m.values())  # where a zone runs past the log
        words = (format_length(each_m, unit) if each_m > 1e-6 else "–" for each_m in totals_m.values())
        return [Cell(name, format_range(part.top_m, part.bottom_m, unit)), *words]

    columns = [Column("", 6), *(Column(each.title, 2.4, True) for each in STATES.values())]
    table = _table("What the depths count as", columns, [row(name, part) for name, part in parts.items()], "", note)
    return replace(table, new_page=True)


def _listed(diagnosis: Diagnosis, listed: pl.DataFrame) -> Block:
    unit, scale = diagnosis.case.depth_unit, diagnosis.scale
    whose = {"draft": "Accepted draft", "model": f"Model ({diagnosis.method})"}
    rows = [
        [
            *(Cell(f"{depth_m / METRES_PER[unit]:,.1f}") for depth_m in (top_m, bottom_m)),
            Cell(f"{length:,.1f}" if (length := (bottom_m - top_m) / METRES_PER[unit]) > 0.05 else "under 0.1"),
            Cell(scale.title(grade), colour=scale.colours[grade - 1]) if grade else Cell(""),
            Cell(STATES[state].title + (f": {reason}" if reason else ""), colour=STATES[state].colour),
            Cell((f"Label ({author})" if author else whose[basis]) if grade else ""),
        ]
        for top_m, bottom_m, state, reason, grade, basis, author in listed.iter_rows()
    ]
    columns = [Column(f"{title} ({unit})", 1.9, True) for title in ("Top", "Bottom", "Length")]
    columns += [Column("Grade", 3.2), Column("Counts as", 5.6), Column("Graded by", 3.7)]
    return Block("Intervals", columns=columns, rows=rows)


def checks(made: Sequence[Check]) -> Block:
    rows = [
        (each.name, Cell(each.title, strong=each.outcome == "failed"), each.finding)
        for each in sorted(made, key=lambda each: each.rank)
    ]
    return _table("Checks of the log", [Column("Check", 4.3), Column("Result", 2.7), Column("Finding", 11)], rows, "")


def parameters(diagnosis: Diagnosis, references: Sequence[Reference], settings: Sequence[Setting]) -> Block:
    case, scale, unit = diagnosis.case, diagnosis.scale, diagnosis.case.depth_unit
    used = {each.key for each in references}

    def holds(setting: Setting) -> str:
        top_m, bottom_m = max(setting.top_m, case.top_m), min(setting.bottom_m, case.bottom_m)
        return f"For {format_range(top_m, bottom_m, unit)}." if (top_m, bottom_m) != (case.top_m, case.bottom_m) else ""

    stated = [
        Reference(each.key, each.value, QUANTITIES[each.key].unit, each.origin, holds(each))
        for each in settings
        if each.key not in used
    ]
    rows: list[Sequence[Cell | str]] = [
        [
            each.title,
            f"{each.value:.5g} {each.unit}",
            Cell(ORIGINS[each.origin], strong=each.origin == "assumed"),
            each.explained,
        ]
        for each in (*references, *stated)
    ]
    origin = "Default" if diagnosis.rule == DEFAULT_RULE else ORIGINS["user"]
    applies_to = "Of good, channel-free cement in each zone with no rule of its own."
    rows.append(["Rule", diagnosis.rule.title(unit), origin, applies_to])
    for source in case.sources:
        measure, values = scale.stated_cutoffs(source)
        cutoffs = ", ".join(f"{each:g}" for each in values)
        rows.append([f"{measure} cut-offs", cutoffs, f"Scale “{scale.name}”", "Where each next class starts."])
    columns = [Column("Parameter", 4.3), Column("Value", 3.2), Column("Origin", 2.6), Column("Note", 7.9)]
    return _table("Parameters and their origin", columns, rows, "")


def scores(run: Run, case: str, table: pl.DataFrame, wells: Mapping[str, str], stale: bool) -> Block:
    """List the run's scores. No other well is named, since the report may go to a client."""
    made = f"Run {run.id} of the {run.method} method, made on {run.time.astimezone():%d %b %Y at %H:%M} "
    made += f"with seed {run.seed} and label revision {run.label_revision}, on {len(run.cases)} case"
    made += "s." if len(run.cases) > 1 else "."
    made += " Labels, cases or cemcore have changed since." if stale else ""
    unseen = on_unseen_wells(table, wells)
    alike = table.join(unseen, on=["source", "test"], how="semi")
    parts = {
        "This well, held out": unseen.filter(test=case),
        "All wells, each held out": unseen,
        "All wells, untrained": alike.filter(kind="untrained"),
        "All wells, by the rules": alike.filter(kind="rules"),
    }

    def share(value: float | None) -> Cell:
        return Cell("–" if value is None else f"{value:.1%}")

    rows = [
        [Cell(title), Cell(each["source"].title()), Cell(f"{each['n']:,}")]
        + [Cell(f"{each['err_normalized'] * (run.scale.size - 1):.2f}")]
        + [share(each[name]) for name in ("exact", "within_one", "false_good")]
        for title, part in parts.items()
        for each in overall(part, run.scale).sort("source", descending=True).iter_rows(named=True)
    ]
    if not rows:
        return Block(MODEL, f"{made} It has no held-out scores, which need labels in two wells or more.")
    titles = ("Metres", "Mean error (classes)", "Exact", "Within one class", "Bad called good")
    columns = [Column("Tested on", 4.4), Column("Source", 2.2), *(Column(title, 2.2, True) for title in titles)]
    note = "A held-out well is graded by a model that saw none of its labels. The untrained model saw no labels at all."
    return Block(MODEL, made, columns=columns, rows=rows, note=note)


def labellers(layers: Sequence[Label], unit: DepthUnit) -> Block:
    groups: dict[tuple[str, str], list[Label]] = defaultdict(list)
    for label in layers:
        groups[label.author, label.source].append(label)

    def total(labels: Sequence[Label], counts: Callable[[Label], bool]) -> str:
        length_m = sum(label.length_m for label in labels if counts(label))
        return format_length(length_m, unit) if length_m else "–"

    kinds: dict[str, Callable[[Label], bool]] = {
        "Labelled": lambda _: True,
        "Blind": lambda label: label.blind,
        "Unsure": lambda label: label.unsure,
        "Accepted drafts": lambda label: label.assisted,
    }
    rows = [
        [author, source.title(), format_range(min(x.top_m for x in labels), max(x.bottom_m for x in labels), unit)]
        + [total(labels, counts) for counts in kinds.values()]
        for (author, source), labels in sorted(groups.items())
    ]
    columns = [Column("Author", 4), Column("Source", 2), Column("Between", 3.4), *(Column(k, 2.1, True) for k in kinds)]
    note = "The full report names the author wherever a label decides the grade."
    return _table("Who labelled what", columns, rows, "Nobody has labelled this case.", note)


def tags(found: Sequence[Tag], causes: Mapping[str, Cause], unit: DepthUnit) -> Block:
    rows: list[Sequence[Cell | str]] = [
        [
            format_range(tag.top_m, tag.bottom_m, unit),
            Cell(causes[tag.cause].title, colour=causes[tag.cause].colour),
            tag.note,
            Cell(tag.author, f"{tag.time.astimezone():%d %b %Y}"),
        ]
        for tag in sorted(with_earlier(found), key=lambda tag: tag.top_m)
    ]
    columns = [Column("Depths", 3.4), Column("Cause", 3), Column("Note", 8), Column("Tagged by", 3.6)]
    return _table("Tags", columns, rows, "Nobody has tagged these depths.")


def findings(header: Case) -> Block:
    columns = [Column("Where", 4), Column("What was found", 8), Column("What was done", 6)]
    rows = [(each.where, each.what, each.action) for each in header.findings]
    return _table("Findings on import", columns, rows, "Nothing needed repair.")


def source_files(header: Case) -> Block:
    rows = [(each.name, each.sha256) for each in header.files]
    empty = "The logs were simulated." if header.simulated else "The logs did not come from a file."
    return _table("Files", [Column("Name", 6.5), Column("SHA-256", 11.5)], rows, empty)
