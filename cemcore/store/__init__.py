"""The workspace file. Every function takes a leased cursor; nothing else in cemcore touches DuckDB."""
