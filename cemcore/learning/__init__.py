"""Features, methods, the cross-case study and its metrics."""
