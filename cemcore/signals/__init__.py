"""The physics of the logs, in NumPy."""
