"""The Log quality page."""
