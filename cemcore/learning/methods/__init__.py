"""The methods that a study can run, by name."""

from cemcore.domain.errors import InputError
from cemcore.learning.method import Method
from cemcore.learning.methods.default import DEFAULT
from cemcore.learning.methods.estimator import Classifier, classifier_method, imported_method, names_code
from cemcore.learning.methods.paper import PAPER

METHODS = {method.name: method for method in (DEFAULT, PAPER)}


def chosen_method(choice: str | Classifier) -> Method:
    """Return one of the `METHODS`, or that of a classifier. It may import code, so never give it a stored name."""
    if not isinstance(choice, str):
        return classifier_method(choice)
    if names_code(choice):
        return imported_method(choice)
    if choice not in METHODS:
        raise InputError(
            f"There is no method {choice!r}. The methods are: {', '.join(METHODS)}, or a scikit-learn classifier as "
            "module:name."
        )
    return METHODS[choice]
