"""The one rule for when a newer cemcore has made a run stale."""

from cemcore.domain.runs import Run
from cemcore.learning import physics
from cemcore.learning.method import Method
from cemcore.learning.methods import METHODS
from cemcore.learning.methods.estimator import names_code, stored_method


def answer_versions(method: Method) -> dict[str, str]:
    """Return the versions of all that decides a method's answers. A run stores them.

    The physics is among them for every method, because it says which metres can be graded and gives the baseline.
    """
    own = {"features": str(method.features.version)} if method.features else {}
    return {"physics": str(physics.VERSION), "method": str(method.version), **own}


def method_of(run: Run) -> Method | None:
    """Return the method that grades with a run's stored models, if this cemcore has it. It never imports anything."""
    if names_code(run.method) and run.versions.get("method", "").isdecimal():
        return stored_method(run.method, int(run.versions["method"]))
    return METHODS.get(run.method)


def upgrades_since(run: Run) -> list[str]:
    """Say why this cemcore would not answer as the run did. If there is no reason, the run is not stale."""
    if (method := method_of(run)) is None:
        return [f"this cemcore has no {run.method} method"]
    changed = {name for name, now in answer_versions(method).items() if run.versions.get(name) != now}
    if changed - {"method"}:
        return ["a newer cemcore reads the logs differently"]
    return [f"a newer cemcore has changed the {run.method} method"] if changed else []
