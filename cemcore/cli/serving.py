"""Commands that start the dashboard and build its demo."""

import os
import sys

import click

from cemcore.cli.shell import ProgressLines, main, named_db


@main.command(context_settings={"ignore_unknown_options": True})
@click.option("--port", type=click.IntRange(1, 65535), help="Default: 8501, or the next free one.")
@click.option("--host", help="The address to listen on. Default: this machine only. Any other needs a sign-in.")
@click.option("--no-browser", is_flag=True, help="Do not open a browser.")
@click.argument("streamlit_options", nargs=-1, type=click.UNPROCESSED)
def app(port: int | None, host: str | None, no_browser: bool, streamlit_options: tuple[str, ...]) -> None:
    """Serve the dashboard. Other options are passed on to `streamlit run`."""
    import runpy

    from cemcore.location import APP

    if db := named_db():
        os.environ["CEMCORE_DB"] = str(db.resolve())
    given = {"port": port, "address": host, "headless": no_browser}
    options = [f"--server.{name}={value}" for name, value in given.items() if value]
    sys.argv = ["streamlit", "run", str(APP), *options, *streamlit_options, "--", "--exit-if-closed"]
    runpy.run_module("streamlit", run_name="__main__")


@main.command()
@click.option("--quick", is_flag=True, help="Skip the slow `paper` study.")
def demo(quick: bool) -> None:
    """Build the demo: five simulated cases, labelled and trained."""
    from cemcore import Workspace
    from cemcore.location import demo_path, named_path

    workspace = Workspace(named_db() or named_path() or demo_path())
    workspace.build_demo(ProgressLines())
    if not quick and not any(run.method == "paper" for run in workspace.runs()):
        workspace.train("paper", progress=ProgressLines())
    click.echo(f"The simulated demo is ready in {workspace.path}. See it with `cemcore app`.")
