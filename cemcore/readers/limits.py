"""The most that an import takes. Each limit is well above what a logging job produces."""

from cemcore.domain.errors import InputError

FILE_BYTES = 4 * 10**9
ROWS = 5_000_000
ARRAY_WIDTH = 8_192
COLUMNS = 20_000
CHANNELS = 4_000
# A workbook or a Parquet file is compressed, so its size on disk says little about the memory that it needs.
CELLS = 10**9
WORKBOOK_BYTES = 10**9
INTERVAL_ROWS = 500_000
# The deepest wells reach 15 km. Everything after the import is per metre, so a wrong unit or a typo must stop here.
SHALLOWEST_M = -1_000
DEEPEST_M = 20_000
ROWS_WITHOUT_DEPTH = 200_000
LINE_CHARACTERS = 4_000_000
# Raw echoes are most of an ultrasonic file, and nothing here reads them. This is the size of a 5,000 m map.
ARRAYS_WITHOUT_ROLE_BYTES = 20 * 10**6
# A print of 8.5 in by 120 ft, at 200 and at 100 dpi.
PRINT_PIXELS = 500_000_000
PRINT_PIXELS_AT_100_DPI = 150_000_000
PRINT_PAGES = 500
PRINT_READER = (3 * 10**9, 600.0)  # bytes and seconds. A picture's size on disk says nothing of its pixels


def parser_bytes(file_bytes: int) -> int:
    """Give the memory that a native parser may take. A compressed file can grow a hundredfold."""
    return min(10**9 + 100 * file_bytes, 3 * FILE_BYTES)


def parser_seconds(file_bytes: int) -> float:
    """Give the time that a native parser may take, which is about ten times what a workbook, the slowest, needs."""
    return min(20 + 2 * file_bytes / 10**6, 1200)


def check(count: int, limit: int, what: str) -> None:
    """Refuse the file if it has more of something than the limit."""
    if count > limit:
        raise InputError(f"It has more than {limit:,} {what}, which is the limit. Export a smaller part of it.")
