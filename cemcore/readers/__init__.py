"""Files, arrays and frames in; cases and labels out. Every repair is recorded as a finding."""

from cemcore.domain.prints import Anchor, PrintTrack
from cemcore.readers.assembly.merge import merge_cases
from cemcore.readers.assembly.planning import Imported, Incoming
from cemcore.readers.logs.depth import DepthUnitNeeded
from cemcore.readers.logs.formats import LOG_SUFFIXES
from cemcore.readers.logs.options import LogOptions
from cemcore.readers.logs.reading import PassSummary, case_from_arrays, case_from_frame, list_passes, read_log
from cemcore.readers.logs.roles import with_roles
from cemcore.readers.prints import PrintUnclear, survey_print
from cemcore.readers.tables.labels import LabelTable, UnknownClasses, read_labels
from cemcore.readers.tables.sheets import table_headers

__all__ = [
    "LOG_SUFFIXES",
    "Anchor",
    "DepthUnitNeeded",
    "Imported",
    "Incoming",
    "LabelTable",
    "LogOptions",
    "PassSummary",
    "PrintTrack",
    "PrintUnclear",
    "UnknownClasses",
    "case_from_arrays",
    "case_from_frame",
    "list_passes",
    "merge_cases",
    "read_labels",
    "read_log",
    "survey_print",
    "table_headers",
    "with_roles",
]
