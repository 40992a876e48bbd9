"""The workspace file. Every function takes a leased cursor; nothing else in cemcore touches DuckDB."""

from cemcore.store import (
    analyses,
    cache,
    cases,
    changes,
    context,
    edits,
    features,
    layout,
    opinions,
    prints,
    reports,
    run_marks,
    runs,
    small_tables,
    steps,
    vocabulary,
    zones,
)
