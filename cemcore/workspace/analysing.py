"""The four analyses: outliers, anomalies, reliability and curve fitting."""

from cemcore.workspace.trusting import Trusting


class Analysing(Trusting):
    """Each analysis has a file of its own."""
