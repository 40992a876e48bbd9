"""The Cross-case errors page."""
