"""Functions that turn data into figures. The log viewer and the report draw the same tracks."""
