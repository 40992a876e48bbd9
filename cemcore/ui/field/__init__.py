"""The parts of the Field page."""
