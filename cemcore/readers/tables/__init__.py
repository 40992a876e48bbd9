"""The tables that people type: labels, zones, tags and well context."""
