"""Bring in logs, and tables of labels and of well context."""

from cemcore.ui.context.importing import import_context
from cemcore.ui.import_data.labels import import_labels
from cemcore.ui.import_data.logs import import_logs
from cemcore.ui.page import start_page
from cemcore.ui.shared.links import choose

KINDS = {"logs": import_logs, "labels": import_labels, "context": import_context}

page = start_page("import_data", signs=True, own=True)
with page.controls:
    kind = choose("What to import", "kind", {name: name for name in KINDS}, str.title, buttons=True)
KINDS[kind](page.workspace)
