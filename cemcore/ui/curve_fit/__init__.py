"""The Curve fit page."""
