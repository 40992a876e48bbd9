"""Commands for the four analyses: outliers, anomalies, reliability and curve fitting."""

from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from cemcore.cli.shell import (
    FILE,
    db_option,
    json_option,
    open_workspace,
    print_json,
    print_rows,
    run_option,
    say,
    say_notes,
)
from cemcore.domain.errors import InputError
from cemcore.domain.units import METRES_PER, DepthUnit, format_length, format_range

if TYPE_CHECKING:
    from cemcore.domain.intervals import Interval

LISTED = 20

curves_option = click.option(
    "--curves",
    multiple=True,
    metavar="A,B,C",
    help="Curves, or features such as sonic.bond_index. Default: one a kind.",
)


def _names(given: Iterable[str]) -> list[str]:
    return [name for text in given for name in text.split(",") if name.strip()]


def _ends(text: str, option: str, form: str) -> tuple[float | None, float | None]:
    try:
        low, high = (float(each) if each.strip() else None for each in text.split(":"))
    except ValueError:
        raise InputError(f"Write {option} as {form}, not as {text!r}.") from None
    return low, high


def _interval(text: str, option: str, unit: DepthUnit) -> "Interval":
    from cemcore.domain.intervals import Interval

    top, bottom = _ends(text, option, "TOP:BOTTOM")
    if top is None or bottom is None or abs(bottom - top) == float("inf"):
        raise InputError(f"{option} needs both a top and a bottom, as in 2100:2150.")
    return Interval(top * METRES_PER[unit], bottom * METRES_PER[unit])


def _given(**options: Any) -> dict[str, Any]:
    """Keep the options that were typed, so that the others take the defaults of the settings."""
    return {name: value for name, value in options.items() if value is not None}


@click.command()
@click.argument("case")
@curves_option
@click.option("--limit", "limits", multiple=True, metavar="CURVE=LOW:HIGH", help="Either end may be left empty.")
@click.option("--detector", help="Whose score is given: svm (the default), forest, lof or dbscan.")
@click.option("--share", type=float, help="The share of the rows that the detector flags. Default: 0.01.")
@click.option("--eps", type=float, help="DBSCAN's radius, in interquartile ranges. Default: 0.5.")
@click.option("--neighbours", type=int, help="DBSCAN's least cluster. Default: 5.")
@json_option
@db_option
def outliers(case: str, curves: tuple[str, ...], limits: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Check a case's curves, and score every depth for how strange it is. Nothing is dropped."""
    from cemcore.analysis.bond_checks import BOND_CHECKS
    from cemcore.analysis.outliers import OutlierSettings

    pairs = (each.rpartition("=") for each in limits)
    ends = {name: _ends(text, "--limit", "CURVE=LOW:HIGH") for name, _, text in pairs}
    workspace = open_workspace()
    found = workspace.find_outliers(case, OutlierSettings(_names(curves), ends, **_given(**options)))
    say_notes(found.notes)
    if as_json:
        print_json(found.scores.to_dicts())
        return
    unit, candidates = workspace.summary(case).depth_unit, workspace.outlier_candidates(case)
    problems = [
        {
            "curve": each.curve,
            "check": each.check,
            "length": format_length(each.length_m, unit),
            "longest": format_range(each.longest.top_m, each.longest.bottom_m, unit),
        }
        for each in workspace.check_log(case)
    ]
    print_rows(problems, "No curve fails a quick check.")
    for each in workspace.checks(case):
        if each.name in BOND_CHECKS and workspace.summary(case).sources:
            click.echo(f"{each.name}: {each.title.lower()}. {each.finding}")
        elif each.name not in BOND_CHECKS and each.outcome == "not_made":
            click.echo(f"{each.name}: {each.title.lower()} ({each.brief}).")
    click.echo(f"\n{found.headline} The strangest of {len(candidates):,} stretches:")
    print_rows(
        [
            {"depths": format_range(each.top_m, each.bottom_m, unit)}
            | {key: vars(each)[key] for key in ("score", "curve", "found_by", "verdict")}
            for each in candidates[:LISTED]
        ]
    )
    click.echo()
    print_rows(
        workspace.compare_detectors(case).to_dicts(), "Confirm some on the Log quality page to compare detectors."
    )


@click.command()
@click.argument("case")
@click.option(
    "--trusted", multiple=True, metavar="TOP:BOTTOM", help="In the case's depth unit. Default: a typical fifth."
)
@click.option("--trusted-well", "wells", multiple=True, metavar="CASE", help="Trust the untagged rows of another case.")
@click.option("--examine", metavar="TOP:BOTTOM", help="Look only here. Default: everywhere else.")
@curves_option
@click.option("--false-rate", type=float, help="The share of regular rows that may be flagged. Default: 0.05.")
@click.option("--classifier", help="sparsity (the default), distance, divergence or aggregated.")
@click.option("--type", "sought", help="gas_sand, fast_formation, eccentering or channel. Default: one that fits.")
@click.option("--higher", multiple=True, metavar="A,B", help="Curves that the anomaly raises, for divergence.")
@click.option("--lower", multiple=True, metavar="A,B", help="Curves that it lowers.")
@click.option("--cause", help="Score against the tags of this cause only.")
@json_option
@db_option
def anomalies(
    case: str,
    trusted: tuple[str, ...],
    examine: str | None,
    curves: tuple[str, ...],
    higher: tuple[str, ...],
    lower: tuple[str, ...],
    as_json: bool,
    **options: Any,
) -> None:
    """Find the departures from the ranges or wells that you trust, and test what type they are."""
    from cemcore.analysis.anomalies import AnomalySettings

    workspace = open_workspace()
    unit = workspace.summary(case).depth_unit
    settings = AnomalySettings(
        [_interval(each, "--trusted", unit) for each in trusted],
        _names(curves),
        signs=dict.fromkeys(_names(higher), 1) | dict.fromkeys(_names(lower), -1),
        examined=_interval(examine, "--examine", unit) if examine else None,
        **_given(**options),
    )
    found = workspace.find_anomalies(case, settings)
    say_notes(found.notes)
    if as_json:
        shares = {name: found.flagged_share(name) for name in found.cutoffs}
        print_json(asdict(found) | {"flagged_shares": shares, "rows": found.scores.to_dicts()})
        return
    trusts, skipped = (
        [format_range(each.top_m, each.bottom_m, unit) for each in ranges]
        for ranges in (found.typical or found.settings.trusted, found.unexamined)
    )
    click.echo(f"Trusted: {', '.join([*trusts, *found.settings.wells])}")
    if skipped:
        click.echo(f"Not examined: {', '.join(skipped)}")
    click.echo(f"{found.headline}\n{found.type_sentence}\n")
    print_rows(
        [
            {
                "depths": format_range(each.top_m, each.bottom_m, unit),
                "curve": each.curve,
                "deviations": each.deviations,
            }
            for each in found.departures[:LISTED]
        ]
    )
    click.echo()
    aucs = [
        {"classifier": each.classifier, "training_rows": each.size}
        | dict(zip(("auc_10%", "auc_median", "auc_90%"), each.auc, strict=True))
        for each in found.roc
    ]
    print_rows(aucs, "Tag some known anomalies to get ROC curves.")


@click.command()
@click.argument("case", required=False)
@run_option
@json_option
@db_option
def reliability(case: str | None, run: int | None, as_json: bool) -> None:
    """Compare the ways to flag where a run can be trusted or, with a case, list its reliability by depth."""
    from cemcore.analysis.reliability import BOOK_CORRELATION, LEVEL_TITLES, level_name
    from cemcore.learning.review.stretches import stretches

    workspace = open_workspace()
    if case:
        unit, flagged = workspace.summary(case).depth_unit, workspace.reliability_of(case, run)
        if flagged is None:
            raise InputError(f"{case} needs a cement log, and a run with labels of that log in two wells or more.")
        named = flagged.metres.select("top_m", reliability=level_name() if as_json else level_name(LEVEL_TITLES))
        if as_json:
            print_json({"warning": flagged.warning, "metres": named.to_dicts()})
            return
        merged = stretches(named, "reliability").iter_rows()
        print_rows([{"depths": format_range(top, bottom, unit), "reliability": name} for name, top, bottom in merged])
        say_notes(filter(None, [flagged.warning]))
        return
    studies = workspace.reliability(run)
    rows = [
        {
            "source": source,
            "method": each.method,
            "correlation": each.correlation,
            "used": each is study.reliability.best,
        }
        for source, study in studies.items()
        for each in study.reliability.candidates
    ]
    features = {source: study.reliability.features for source, study in studies.items()}
    if as_json:
        print_json({"book_correlation": BOOK_CORRELATION, "features": features, "methods": rows})
        return
    click.echo(
        f"Correlation with the error over 50 ft, on wells left out of the fit. "
        f"Misra, Li and He report {BOOK_CORRELATION} on other data."
    )
    print_rows([row | {"used": "yes" if row["used"] else ""} for row in rows])
    say_notes(f"The {source} clusters are of: {', '.join(names)}." for source, names in features.items())
    if any(each.simulated for each in workspace.cases() if each.name in workspace.run(run).cases):
        say_notes(["These wells are simulated, so the figures are not field accuracy."])


@click.command()
@click.argument("case")
@click.option("--target", required=True, help="The curve to predict.")
@click.option("--inputs", required=True, multiple=True, metavar="A,B", help="The curves to predict it from.")
@click.option("--log", "logged", multiple=True, metavar="CURVE", help="Take this curve's base-10 logarithm.")
@click.option("--model", help="linear, neighbours, forest, boosting, kernel, network or blend. Default: the best.")
@click.option("--held-out", metavar="CASE", help="Compare the models on this well. Default: on blocks of depth.")
@click.option("--rate", type=float, help="The descent's learning rate, on unscaled inputs. Default: a safe one.")
@click.option("--steps", type=int, help="The most steps of the descent. Default: 5000.")
@click.option("--apply-to", metavar="CASE", help="Add the synthesised curve to this case, which may be the same.")
@click.option("--out", type=FILE, help="Also write the synthesised curve to a .csv, .xlsx or .parquet file.")
@json_option
@db_option
def fit(
    case: str,
    target: str,
    inputs: tuple[str, ...],
    logged: tuple[str, ...],
    apply_to: str | None,
    out: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Predict a curve from others, and synthesise it where it is missing."""
    from cemcore.analysis.fitting import MODELS, FitSettings
    from cemcore.exports.tables import check_table_kind, table_bytes
    from cemcore.workspace import ending, save

    if out:
        if not apply_to:
            raise InputError("--out needs --apply-to.")
        check_table_kind(ending(out))
    workspace = open_workspace()
    apply_to = apply_to and workspace.summary(apply_to).name
    found = workspace.fit_curve(case, FitSettings(target, _names(inputs), _names(logged), **_given(**options)))
    made = workspace.synthesise(case, found, apply_to) if apply_to else None
    say_notes(found.notes)
    if made:
        say(f"Added {made.curve} to {apply_to}, from {', '.join(made.inputs)}. {made.warning}")
    if made and out:
        save(out, table_bytes(made.table, ending(out)))
    scores = [asdict(each) for each in found.scores]
    if as_json:
        print_json(
            {
                "coefficients": dict(zip(found.settings.inputs, found.line.weights, strict=True)),
                "intercept": found.line.intercept,
                "r2": found.r2,
                "rows": found.count,
                "model": found.model,
                "held_out": scores,
                "descent": asdict(found.descent),
                "reliability": found.reliability and [asdict(each) for each in found.reliability.candidates],
                "synthesised": made
                and {"curve": made.curve, "unit": made.unit, "warning": made.warning, "rows": made.table.to_dicts()},
            }
        )
        return
    click.echo(f"{found.equation(found.line)}\nR² is {found.r2:.4f}, by least squares on {found.count:,} rows.")
    click.echo(f"{found.descent.sentence}\n{found.equation(found.descent.steps[-1].line)}\n")
    rows = [
        row | {"model": MODELS[row["model"]], "used": "yes" if row["model"] == found.model else ""} for row in scores
    ]
    if rows:
        click.echo(f"Held out: {found.settings.held_out or 'blocks of depth'}")
        print_rows(rows)


COMMANDS = (outliers, anomalies, reliability, fit)
