"""Outliers, anomalies, reliability and curve fitting, on any curves."""
