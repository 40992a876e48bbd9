"""Starting a study, following it, and saying when its run is out of date."""

from collections.abc import Sequence

import streamlit as st

from cemcore import Workspace
from cemcore.domain.runs import Run
from cemcore.learning.extra_features import CURVE, FUNCTION, of_origin
from cemcore.learning.methods import METHODS
from cemcore.learning.study.selection import trainable
from cemcore.ui.shared import jobs
from cemcore.ui.shared.links import set_link
from cemcore.ui.shared.text import plain
from cemcore.workspace import feature_curves


def _start(workspace: Workspace, method: str, scale: str, blind_only: bool, curves: Sequence[str]) -> None:
    jobs.start_training(workspace.path, method, scale, blind_only, curves)
    st.session_state["awaits-run"] = True
    st.session_state["train-menu"] = False


def _running(workspace: Workspace) -> bool:
    return bool((job := jobs.training(workspace.path)) and job.running)


def train_menu(workspace: Workspace) -> None:
    def start() -> None:
        # Read at the click: arguments bound when the button was drawn would miss a choice made a moment before.
        method, scale, blind, curves = (
            st.session_state[f"train-{each}"] for each in ("method", "scale", "blind", "curves")
        )
        _start(workspace, method, scale, blind, () if METHODS[method].features else curves)

    with st.popover("Train", icon=":material/model_training:", type="primary", key="train-menu", on_change="rerun"):
        method = st.radio(
            "Method", list(METHODS), captions=[each.about for each in METHODS.values()], key="train-method"
        )
        st.selectbox("Scale", workspace.scales_in_use() or [workspace.scale().name], key="train-scale")
        offered = feature_curves(trainable(workspace.cases()))
        before = [name for run in workspace.runs()[:1] for name in of_origin(run.features, CURVE) if name in offered]
        st.multiselect(
            "Curves to learn from as well",
            offered,
            before,
            placeholder="None",
            help="Each becomes a feature, beside those of the cement logs.",
            disabled=bool(METHODS[method].features),
            key="train-curves",
        )
        why = "Leaves out accepted drafts, and labels made in sight of others."
        st.checkbox("Blind labels only", help=why, key="train-blind")
        st.button("Start training", type="primary", on_click=start, disabled=_running(workspace))


def training_progress(workspace: Workspace) -> None:
    """Show the progress to every visitor. When the study ends, open its run for whoever started it."""
    job = jobs.training(workspace.path)
    if job and job.running:
        _progress(job)
    elif job and st.session_state.pop("awaits-run", False):
        if job.error:
            st.error(f"Training failed. {plain(job.error)}", icon=":material/error:")
        elif job.succeeded:
            set_link(run=str(workspace.runs()[0].id))
            st.rerun()


@st.fragment(run_every=0.5)
def _progress(job: jobs.TrainingJob) -> None:
    if not job.running:
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.progress(job.done, f"Training the {job.method} method. {plain(job.doing)}")
        st.button("Cancel", on_click=job.cancel)


def stale_notice(workspace: Workspace, run: Run) -> None:
    if (changes := workspace.changes_since(run)) and not _running(workspace):
        listed = "; ".join(changes[:3]) + (f"; and {len(changes) - 3} more changes" if len(changes) > 3 else "")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                f":orange-badge[:material/history: Out of date] Since this run, {plain(listed)}.", width="content"
            )
            if run.method not in METHODS or of_origin(run.features, FUNCTION):
                st.caption("It used code of your own, so train it again from Python or the command line.")
            else:
                choices = (run.method, run.scale.name, run.blind_only, of_origin(run.features, CURVE))
                st.button("Train again", on_click=_start, args=(workspace, *choices))
