"""Commands for the four analyses: outliers, anomalies, reliability and curve fitting."""

import math
from collections.abc import Iterable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import click

from cemcore.cli.options import FILE, json_option, repeated, run_option
from cemcore.cli.shell import main, open_workspace, print_json, print_rows, print_spans, say, say_notes
from cemcore.domain.errors import InputError
from cemcore.domain.units import METRES_PER, format_length, format_range

LISTED = 20


def _names(given: Iterable[str]) -> list[str]:
    return [name for text in given for name in text.split(",") if name.strip()]


def _limits(given: Iterable[str]) -> dict[str, tuple[float | None, float | None]]:
    limits = {}
    for name, _, ends in (text.rpartition("=") for text in given):
        low, high = (float(each) if each.strip() else None for each in ends.split(":"))
        limits[name] = low, high
    return limits


def _ranges(given: Iterable[str]) -> list[tuple[float, float]]:
    ranges = [(float(top), float(bottom)) for top, bottom in (text.split(":") for text in given)]
    if any(math.isinf(bottom - top) for top, bottom in ranges):
        raise ValueError("endless")
    return ranges


names_option = partial(repeated, form="A,B", parse=_names)
ranges_option = partial(repeated, form="TOP:BOTTOM", parse=_ranges)
curves_option = names_option("--curves", help="Curves, or features such as sonic.bond_index. Default: one a kind.")


def _given(**options: Any) -> dict[str, Any]:
    """Keep the options that were typed, so that the others take the defaults of the settings."""
    return {name: value for name, value in options.items() if value is not None}


@main.command()
@click.argument("case")
@curves_option
@repeated("--limit", "limits", form="CURVE=LOW:HIGH", parse=_limits, help="Either end may be left empty.")
@click.option("--detector", help="Whose score is given: svm (the default), forest, lof or dbscan.")
@click.option("--share", type=float, help="The share of the rows that the detector flags. Default: 0.01.")
@click.option("--eps", type=float, help="DBSCAN's radius, in interquartile ranges. Default: 0.5.")
@click.option("--neighbours", type=int, help="DBSCAN's least cluster. Default: 5.")
@json_option
def outliers(case: str, as_json: bool, **options: Any) -> None:
    """Check a case's curves, and score every depth for how strange it is. Nothing is dropped."""
    from cemcore.analysis.bond_checks import BOND_CHECKS
    from cemcore.analysis.outliers import OutlierSettings

    workspace = open_workspace()
    found = workspace.find_outliers(case, OutlierSettings(**_given(**options)))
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
    print_spans(candidates[:LISTED], unit, "score", "curve", "found_by", "verdict")
    click.echo()
    print_rows(
        workspace.compare_detectors(case).to_dicts(), "Confirm some on the Log quality page to compare detectors."
    )


@main.command()
@click.argument("case")
@ranges_option("--trusted", help="In the case's depth unit. Default: a typical fifth.")
@click.option("--trusted-well", "wells", multiple=True, metavar="CASE", help="Trust the untagged rows of another case.")
@ranges_option("--examine", help="Look only here. Default: everywhere else.")
@curves_option
@click.option("--false-rate", type=float, help="The share of regular rows that may be flagged. Default: 0.05.")
@click.option("--classifier", help="sparsity (the default), distance, divergence or aggregated.")
@click.option("--type", "sought", help="gas_sand, fast_formation, eccentering or channel. Default: one that fits.")
@names_option("--higher", help="Curves that the anomaly raises, for divergence.")
@names_option("--lower", help="Curves that it lowers.")
@click.option("--cause", help="Score against the tags of this cause only.")
@json_option
def anomalies(case: str, as_json: bool, **options: Any) -> None:
    """Find the departures from the ranges or wells that you trust, and test what type they are."""
    from cemcore.analysis.anomalies import AnomalySettings
    from cemcore.domain.intervals import Interval

    workspace = open_workspace()
    unit = workspace.summary(case).depth_unit
    trusted, examined = (
        [Interval(top * METRES_PER[unit], bottom * METRES_PER[unit]) for top, bottom in options.pop(name)]
        for name in ("trusted", "examine")
    )
    signs = dict.fromkeys(options.pop("higher"), 1) | dict.fromkeys(options.pop("lower"), -1)
    settings = AnomalySettings(trusted, signs=signs, examined=examined[-1] if examined else None, **_given(**options))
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
    print_spans(found.departures[:LISTED], unit, "curve", "deviations")
    click.echo()
    aucs = [
        {"classifier": each.classifier, "training_rows": each.size}
        | dict(zip(("auc_10%", "auc_median", "auc_90%"), each.auc, strict=True))
        for each in found.roc
    ]
    print_rows(aucs, "Tag some known anomalies to get ROC curves.")


@main.command()
@click.argument("case", required=False)
@run_option
@json_option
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


@main.command()
@click.argument("case")
@click.option("--target", required=True, help="The curve to predict.")
@click.option("--inputs", required=True, multiple=True, metavar="A,B", help="The curves to predict it from.")
@names_option("--log", "logged", form="CURVE", help="Take this curve's base-10 logarithm.")
@click.option("--model", help="linear, neighbours, forest, boosting, kernel, network or blend. Default: the best.")
@click.option("--held-out", metavar="CASE", help="Compare the models on this well. Default: on blocks of depth.")
@click.option("--rate", type=float, help="The descent's learning rate, on unscaled inputs. Default: a safe one.")
@click.option("--steps", type=int, help="The most steps of the descent. Default: 5000.")
@click.option("--apply-to", metavar="CASE", help="Add the synthesised curve to this case, which may be the same.")
@click.option("--out", type=FILE, help="Also write the synthesised curve to a .csv, .xlsx or .parquet file.")
@json_option
def fit(
    case: str, inputs: tuple[str, ...], apply_to: str | None, out: Path | None, as_json: bool, **options: Any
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
    found = workspace.fit_curve(case, FitSettings(inputs=_names(inputs), **_given(**options)))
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
