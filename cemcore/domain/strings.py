"""Which of a well's casing strings a pass was logged in, and what follows for its calibration and its barriers."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from cemcore.domain.context import SAME_STRING_IN, Item, WellContext
from cemcore.domain.intervals import EVERYTHING, Interval, paint
from cemcore.domain.settings import Setting, in_force

DEPTH_DOUBT_M = 10.0  # a rule of thumb for how far the driller's and the logger's depths may differ


@dataclass(frozen=True)
class Cased(Interval):
    """A stretch with the same strings throughout: the one that was `logged`, and those around it, the nearest first.

    `logged` is None where the log was run in a string that the context does not list.
    """

    logged: Item | None
    outer: tuple[Item, ...]


def cased_stretches(context: WellContext, log: Interval, settings: Sequence[Setting]) -> list[Cased]:
    """Cut a well wherever a string starts or ends, as it was when a case with these settings was logged.

    The innermost string is the one that was logged. But a case may be older than the smaller strings: if it states
    the size of a listed string, the smaller ones count only as far as the log could not have been run without them.
    """
    strings = sorted(context.all("casing"), key=_size, reverse=True)
    stated_in = _stated_size(settings)
    unlisted_in = math.inf
    if stated_in and any(each.is_for(stated_in) for each in strings):
        smallest_in = min([stated_in, *(each.value for each in _size_sections(settings))])
        strings = _run_by_then(strings, smallest_in, log)
    elif stated_in:
        unlisted_in = stated_in
    elif not _reach_bottom(strings, log):
        unlisted_in = 0  # the log runs on below every shoe, so there is a smaller string

    stretches = []
    edges_m = sorted({edge for each in strings for edge in (each.span.top_m, each.span.bottom_m)})
    for top_m, bottom_m in pairwise(edges_m):
        if here := [each for each in reversed(strings) if each.span.overlap_m(Interval(top_m, bottom_m))]:
            logged = here.pop(0) if _size(here[0]) < unlisted_in else None
            stretches.append(Cased(top_m, bottom_m, logged, tuple(here)))
    return stretches


def with_context(settings: Sequence[Setting], context: WellContext, log: Interval, in_mv: bool) -> tuple[Setting, ...]:
    """Add to a case's settings those that its fluid, its well's strings and slurries and the field's job make.

    A section holds over a value for the whole log, and between equals the case's own holds. A slurry's full bond is
    in true mV, so it is left out unless the amplitude is `in_mv`.
    """
    stretches, stated_in = cased_stretches(context, log, settings), _stated_size(settings)
    made: list[Setting] = []
    for each in stretches:
        if each.logged:
            # A size that the case states already is not repeated, so the log can still show a liner that is not listed.
            od_in = None if each.logged.od_in == stated_in else each.logged.od_in
            made += _settings(each, casing_od_in=od_in, casing_weight_lb_ft=each.logged.weight_lb_ft)
    for slurry in context.all("slurry"):
        for span in _behind_the_logged_string(slurry, stretches, stated_in):
            made += _of_slurry(span, _as_pumped(slurry, context.all("job")))
            made += _settings(span, full_bond_mv=slurry.full_bond_mv if in_mv else None, solid_mrayl=slurry.solid_mrayl)
    own = [each for each in settings if each.origin == "user" and not each.is_for_whole_case]
    made = [piece for each in _on_the_log(_joined(made), log) for piece in _around(each, own)]
    made += [
        each for fluid in context.all("fluid") for each in _settings(EVERYTHING, fluid_density_sg=fluid.density_sg)
    ]
    return (*_of_the_field(context, (*made, *settings)), *made, *settings)


def _as_pumped(slurry: Item, jobs: Sequence[Item]) -> Item:
    """A slurry with no density or strength of its own is the field's slurry of that name."""
    named = (
        each for each in jobs if each.name.casefold() in ("", slurry.name.casefold()) and each.is_for(slurry.od_in)
    )
    return slurry if slurry.density_sg or slurry.strength_mpa else max(named, key=_heaviness, default=slurry)


def _of_the_field(context: WellContext, known: Sequence[Setting]) -> list[Setting]:
    """Turn the field's job into settings, wherever the casing is of its size. Any other setting holds over them."""
    jobs = sorted(context.all("job"), key=_heaviness)  # of two at the same depths, the one that asks for more holds
    sizes = {each.od_in for each in jobs if each.od_in}
    made = [Setting("casing_od_in", sizes.pop(), "field")] if len(sizes) == 1 else []
    strings = in_force((*made, *known), "casing_od_in")
    for job in jobs:
        fitting = [Interval(each.top_m, each.bottom_m) for each in strings if job.is_for(each.value)]
        planned_m = [each.span.top_m for each in context.all("planned_top") if each.is_for(job.od_in)]
        for string in fitting if job.od_in else [EVERYTHING]:
            made += _settings(string, casing_weight_lb_ft=job.weight_lb_ft, fluid_density_sg=job.fluid_sg)
            top_m, bottom_m = max(string.top_m, job.span.top_m, *planned_m), min(string.bottom_m, job.span.bottom_m)
            if top_m < bottom_m and not context.all("slurry"):
                made += _of_slurry(Interval(top_m, bottom_m), job)
    return [replace(each, origin="field") for each in made]


def _heaviness(job: Item) -> tuple[float, float]:
    return job.density_sg or 0, job.strength_mpa or 0


def _of_slurry(span: Interval, slurry: Item) -> list[Setting]:
    return _settings(span, slurry_density_sg=slurry.density_sg, slurry_strength_mpa=slurry.strength_mpa)


def is_for_logged(item: Item, stretches: Sequence[Cased], log: Interval) -> bool:
    """Tell whether a slurry or a planned top may belong to a string that a log was run in."""
    touched = [each for each in stretches if each.overlap_m(log)]
    if item.od_in is None or any(each.logged and item.is_for(each.logged.od_in) for each in touched):
        return True
    is_for_outer = any(item.is_for(string.od_in) for each in touched for string in each.outer)
    return not is_for_outer and not any(each.logged for each in touched)


def _size(string: Item) -> float:
    return string.od_in or 0


def _stated_size(settings: Sequence[Setting]) -> float | None:
    stated = in_force((each for each in settings if each.is_for_whole_case), "casing_od_in")
    return stated[0].value if stated else None


def _size_sections(settings: Sequence[Setting]) -> list[Setting]:
    return [each for each in settings if each.key == "casing_od_in" and not each.is_for_whole_case]


def _reach_bottom(strings: Sequence[Item], log: Interval) -> bool:
    return any(each.span.bottom_m + DEPTH_DOUBT_M >= log.bottom_m for each in strings)


def _run_by_then(largest_first: Sequence[Item], smallest_in: float, log: Interval) -> list[Item]:
    """Keep the strings that were in the well for a log whose smallest stated casing is `smallest_in`."""
    run: list[Item] = []
    for each in largest_first:
        if _size(each) > smallest_in - SAME_STRING_IN or not _reach_bottom(run, log) or run[-1].is_for(each.od_in):
            run.append(each)
    return run


def _behind_the_logged_string(slurry: Item, stretches: Sequence[Cased], stated_in: float | None) -> Iterator[Interval]:
    span = slurry.span
    edges = {edge for each in stretches for edge in (each.top_m, each.bottom_m) if span.top_m < edge < span.bottom_m}
    for top_m, bottom_m in pairwise(sorted({span.top_m, *edges, span.bottom_m})):
        here = next((each for each in stretches if each.top_m <= top_m < each.bottom_m), None)
        is_outer = here and slurry.od_in and any(each.is_for(slurry.od_in) for each in here.outer)
        if not is_outer and slurry.is_for(here.logged.od_in if here and here.logged else stated_in):
            yield Interval(top_m, bottom_m)


def _settings(span: Interval, **values: float | None) -> list[Setting]:
    return [Setting(key, value, "user", span.top_m, span.bottom_m) for key, value in values.items() if value]


def _around(made: Setting, own: Sequence[Setting]) -> list[Setting]:
    """What is left of a section that the context made, beside the case's own sections."""
    alike = [each for each in own if each.key == made.key]
    return [each for each in paint([made, *alike]) if not any(x.top_m <= each.top_m < x.bottom_m for x in alike)]


def _joined(settings: Sequence[Setting]) -> list[Setting]:
    joined: list[Setting] = []
    for each in sorted(settings, key=lambda each: (each.key, each.top_m)):
        if joined and (joined[-1].key, joined[-1].value, joined[-1].bottom_m) == (each.key, each.value, each.top_m):
            joined[-1] = replace(joined[-1], bottom_m=each.bottom_m)
        else:
            joined.append(each)
    return joined


def _on_the_log(settings: Sequence[Setting], log: Interval) -> Iterator[Setting]:
    """Keep the settings that touch the log. A string that all but reaches an end of the log is taken to reach it."""
    touching = [each for each in settings if log.overlap_m(Interval(each.top_m, each.bottom_m))]
    for each in touching:
        alike = [other for other in touching if other.key == each.key]
        doubt_m = DEPTH_DOUBT_M if each.key.startswith("casing") else 0
        opens_up = each is alike[0] and each.top_m - doubt_m <= log.top_m
        opens_down = each is alike[-1] and each.bottom_m + doubt_m >= log.bottom_m
        yield replace(
            each, top_m=-math.inf if opens_up else each.top_m, bottom_m=math.inf if opens_down else each.bottom_m
        )
