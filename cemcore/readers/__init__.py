"""Files, arrays and frames in; cases and labels out. Every repair is recorded as a finding."""

from cemcore.readers.depth import DepthUnitNeeded
from cemcore.readers.formats import LOG_SUFFIXES
from cemcore.readers.labels import LABEL_FIELDS, LabelTable, UnknownClasses, read_labels
from cemcore.readers.logs import PassSummary, case_from_arrays, case_from_frame, list_passes, read_log
from cemcore.readers.merge import merge_cases
from cemcore.readers.options import LogOptions
from cemcore.readers.planning import Imported, Incoming
from cemcore.readers.roles import with_roles
from cemcore.readers.tables import table_headers

__all__ = [
    "LABEL_FIELDS",
    "LOG_SUFFIXES",
    "DepthUnitNeeded",
    "Imported",
    "Incoming",
    "LabelTable",
    "LogOptions",
    "PassSummary",
    "UnknownClasses",
    "case_from_arrays",
    "case_from_frame",
    "list_passes",
    "merge_cases",
    "read_labels",
    "read_log",
    "table_headers",
    "with_roles",
]
