"""The methods that a study can run, by name."""

from cemcore.domain.errors import InputError
from cemcore.learning.method import Method
from cemcore.learning.methods.default import DEFAULT
from cemcore.learning.methods.paper import PAPER

METHODS = {method.name: method for method in (DEFAULT, PAPER)}


def method_named(name: str) -> Method:
    """Look a method up, and refuse an unknown name with a list of the known ones."""
    if name not in METHODS:
        raise InputError(f"There is no method {name!r}. The methods are: {', '.join(METHODS)}.")
    return METHODS[name]
