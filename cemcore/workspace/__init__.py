"""The use cases, which are also the public Python API. Whatever a page or a command does, it does through here."""

from cemcore.location import demo_path, named_path
from cemcore.workspace.agreement import Agreement
from cemcore.workspace.analysing import Analysing
from cemcore.workspace.demo import Demo
from cemcore.workspace.importing import Importing
from cemcore.workspace.minutes import Minutes
from cemcore.workspace.reporting import Reporting


class Workspace(Reporting, Analysing, Agreement, Minutes, Demo, Importing):
    """One DuckDB file of cases, labels, runs and tags. It is created when first used, and held only during a call.

    With no path, it is the file named by `CEMCORE_DB`, else your own workspace.
    """

    @classmethod
    def preferred(cls) -> "Workspace":
        """What the dashboard and the commands open: the file named, else your own if it has cases, else the demo."""
        own = cls()
        return (
            own
            if named_path() or (own.path.exists() and (own.cases() or own.cases(archived=True)))
            else cls(demo_path())
        )
