"""What a run has learned, worded and plotted for people. The Causes page and the minutes show the same."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import polars as pl

from cemcore.domain.scales import Scale
from cemcore.figures.line_plot import Line, LinePlot
from cemcore.figures.signal_tracks import BLUE, GREY, ORANGE
from cemcore.learning.review.learned import Learned
from cemcore.learning.review.learned.effects import Effect
from cemcore.learning.review.learned.standard import Standard

WHY_UNCHANGED = (
    "The model leaves the physics only once some 50 m are labelled, and they disagree with it in the same way in about "
    "five separate stretches. So one odd label cannot regrade a well."
)
_LINES = {"labels": ("Labels", ORANGE), "untrained": ("Untrained", GREY), "trained": ("Trained", BLUE)}


@dataclass(frozen=True, eq=False)
class Explanation:
    """The parts of what is said about one source, in the order in which they are shown."""

    headline: str
    detail: str
    plots: Sequence[LinePlot]
    about_plots: str
    about_rules: str
    rules: pl.DataFrame


def explain(learned: Learned, scale: Scale) -> Explanation:
    plots = [_effect_plot(each, scale) for each in learned.effects if each.classes.height]
    about = ["Each feature's plot gives the mean class of the labelled metres that read so."] if plots else []
    if learned.curve is not None:
        plots.insert(0, _curve_plot(learned.curve, learned.wells))
        about.insert(0, "While the first line still falls, more labels will help.")
    if learned.source == "combined" and not learned.wells:
        about.append("This grade is put together from each log's own, so choose a log to see what was learned.")
    if learned.wells == 1:
        about.append("Only one well has labels, so nothing here says how a new well would fare.")
    rules = _rules_table(learned.standard, scale) if learned.standard else pl.DataFrame()
    changes = _changes(learned.regraded.drop("case").sum().row(0, named=True))
    return Explanation(*changes, plots, " ".join(about), _about_rules(learned), rules)


def _changes(metres: Mapping[str, int]) -> tuple[str, str]:
    changed = metres["raised"] + metres["lowered"]
    if not changed:
        why = WHY_UNCHANGED if metres["labelled"] else "This source has no labels, so its grades rest on physics."
        return f"The labels have changed none of the {metres['graded']:,} graded metres.", why
    share = changed / metres["graded"]
    return (
        f"The labels have changed {changed:,} of the {metres['graded']:,} graded metres ({share:.0%}).",
        f"Against the untrained model, {metres['lowered']:,} m are graded lower and {metres['raised']:,} m higher. "
        f"{metres['fixed']:,} m now match their label, and {metres['broken']:,} m no longer do.",
    )


def _curve_plot(curve: pl.DataFrame, wells: int) -> LinePlot:
    line = Line("", BLUE, curve["labelled_m"].to_list(), curve["err_normalized"].to_list())
    title = "Error on unseen wells" if wells > 1 else "Error on other depths of the well"
    errors = (0, 1.1 * max(line.y) or 0.1)
    return LinePlot(title, "By the amount labelled", "Labels trained on (m)", "err_normalized", [line], errors)


def _effect_plot(effect: Effect, scale: Scale) -> LinePlot:
    named, table = effect.measure, effect.classes
    lines = [Line(*style, table["value"].to_list(), table[column].to_list()) for column, style in _LINES.items()]
    reliance = f"{effect.reliance:.0%}" if effect.reliance >= 0.01 else "under 1%"
    axis = f"{named.title} ({named.unit})" if named.unit else named.title
    classes = (0.8, scale.size + 0.2)
    return LinePlot(named.title, f"Shuffling it regrades {reliance}", axis, "Mean class", lines, classes)


def _about_rules(learned: Learned) -> str:
    if not (standard := learned.standard):
        return ""
    if not standard.rules:
        return "The labels hold one class, so they state no standard."
    return (
        f"These rules put {standard.fit:.0%} of the {standard.metres:,} labelled metres in their class, and the "
        f"scale's cut-offs {standard.scale_fit:.0%}. They are fitted to those same labels, and grade nothing."
    )


def _rules_table(standard: Standard, scale: Scale) -> pl.DataFrame:
    return pl.DataFrame(
        {
            "The team says": scale.title(rule.label) + (" or better" if rule.label < scale.size else ""),
            "Where": " and ".join(map(str, rule.conditions)),
            "Fits": f"{rule.fit:.0%}",
            "The scale says": str(rule.by_scale),
            "Which fits": f"{rule.scale_fit:.0%}",
        }
        for rule in reversed(standard.rules)
    )
