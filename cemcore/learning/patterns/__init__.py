"""Patterns that no detector knows: their texture, the search for more like one, and detectors learned from tags."""
