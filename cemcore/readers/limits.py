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


def check(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise InputError(f"It has more than {limit:,} {what}, which is the limit. Export a smaller part of it.")
