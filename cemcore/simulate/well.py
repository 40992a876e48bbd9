"""From a plan to a well: lay it out, fill the annulus, run the tools, label the logs."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from cemcore.domain.cases import Case, Channel, Source
from cemcore.domain.labels import Label
from cemcore.domain.settings import Setting
from cemcore.simulate.annulus import Annulus, build_annulus
from cemcore.simulate.fields import smooth
from cemcore.simulate.labelling import USUAL, Standard, label_source
from cemcore.simulate.layout import lay_out
from cemcore.simulate.plan import LEAD_MRAYL, WellPlan, random_plan
from cemcore.simulate.sonic import log_sonic
from cemcore.simulate.traits import casing_gain, standing, tension
from cemcore.simulate.truth import Truth, read_truth
from cemcore.simulate.ultrasonic import log_ultrasonic


@dataclass(frozen=True, eq=False)
class SimulatedWell:
    """`case` holds only what a logging company would deliver. The labels are on the five-class scale."""

    plan: WellPlan
    case: Case
    labels: tuple[Label, ...]
    truth: Truth


def simulate_well(plan_or_seed: WellPlan | int, standard: Standard = USUAL) -> SimulatedWell:
    """The well of a plan, or of `random_plan(seed)`, labelled to a team's standard."""
    plan = plan_or_seed if isinstance(plan_or_seed, WellPlan) else random_plan(plan_or_seed)
    # A stream each, so that changing a tool changes neither the cement nor the other logs.
    streams = np.random.default_rng(plan.seed).spawn(8)
    layout_rng, annulus_rng, sonic_rng, ultrasonic_rng, curve_rng, *label_rngs = streams
    layout = lay_out(plan, layout_rng)
    annulus = build_annulus(plan, layout, annulus_rng)
    channels = (
        *(log_sonic(plan, annulus, casing_gain(plan, layout), sonic_rng) if plan.has_sonic else ()),
        *_correlation_curves(plan, annulus, curve_rng),
        *(log_ultrasonic(plan, annulus, ultrasonic_rng) if plan.has_ultrasonic else ()),
    )
    channels = (*(standing(plan, each) for each in channels), *([tension(plan, curve_rng)] if plan.has_tension else []))
    annulus = replace(annulus, valid=annulus.valid & (annulus.depth_m <= plan.bottom_m - plan.standing_m + 1e-6))
    case = Case(plan.name, plan.name, channels, settings=_header(plan), simulated=True)
    logged: dict[Source, bool] = {"sonic": plan.has_sonic, "ultrasonic": plan.has_ultrasonic, "combined": True}
    labels = tuple(
        label
        for source, rng in zip(logged, label_rngs, strict=True)
        if logged[source]
        for label in label_source(plan, annulus, source, standard, rng)
    )
    return SimulatedWell(plan, case, labels, read_truth(layout, annulus))


def _correlation_curves(plan: WellPlan, annulus: Annulus, rng: Generator) -> list[Channel]:
    """Gamma ray, with its counting noise, and the collar locator, which swings both ways at each joint."""
    depth_m = plan.depths_m()
    rows = annulus.rows_at(depth_m)
    counting, hum = plan.noise * rng.standard_normal((2, plan.rows))
    gamma_api = smooth(annulus.gamma_api[rows] + 0.6 * np.sqrt(annulus.gamma_api[rows]) * counting, depth_m, 0.15)
    away = annulus.collar_distance_m[rows] / max(0.14, plan.step_m)
    locator = 3 * (1 - away**2) * np.exp(-(away**2) / 2) + 0.08 * hum
    return [
        Channel("GR", "gAPI", depth_m, gamma_api.astype(np.float32), "gamma"),
        Channel("CCL", "V", depth_m, locator.astype(np.float32), "collars"),
    ]


def _header(plan: WellPlan) -> tuple[Setting, ...]:
    stated = (
        ("casing_od_in", plan.casing_od_in, plan.states_casing or plan.states_job),
        ("casing_weight_lb_ft", round(10.69 * plan.wall_in * (plan.casing_od_in - plan.wall_in), 1), plan.states_job),
        ("slurry_density_sg", plan.density_sg(plan.cement_mrayl), plan.states_job),
        ("free_pipe_mv", round(plan.free_pipe_mv, 1), plan.states_free_pipe and plan.has_amplitude),
        ("sample_us", plan.sample_us, plan.states_timing and plan.has_waveform),
        ("delay_us", plan.delay_us, plan.states_timing and plan.has_waveform),
        ("solid_mrayl", plan.solid_mrayl, plan.states_solid and plan.has_ultrasonic),
    )
    settings = [Setting(key, value, "header") for key, value, is_stated in stated if is_stated]
    if plan.states_job and plan.lead_share:
        settings.append(Setting("slurry_density_sg", plan.density_sg(LEAD_MRAYL), "header", bottom_m=plan.tail_top_m))
    return tuple(settings)
