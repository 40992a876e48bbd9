"""The four analyses: outliers, anomalies, reliability and curve fitting."""

from cemcore.workspace.curve_fitting import CurveFitting
from cemcore.workspace.screening import Screening
from cemcore.workspace.trusting import Trusting


class Analysing(Screening, CurveFitting, Trusting):
    """Each analysis has a file of its own."""
