"""Data in, pictures out. The log viewer and the report draw the same tracks."""
