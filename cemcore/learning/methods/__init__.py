"""The methods that a study can run, by name."""

from cemcore.learning.methods.default import DEFAULT
from cemcore.learning.methods.paper import PAPER

METHODS = {method.name: method for method in (DEFAULT, PAPER)}
