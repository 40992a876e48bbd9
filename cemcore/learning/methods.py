"""The methods that a study can run, by name."""

from cemcore.learning.default import DEFAULT
from cemcore.learning.paper import PAPER

METHODS = {method.name: method for method in (DEFAULT, PAPER)}
