"""What the logging crew wrote in a file's header. It often holds the free-pipe value, or why a log looks odd."""

import re
from collections.abc import Sequence

from cemcore.readers.logs.raw import Parameter

REMARK = "REMARK"  # the name under which a format hands over a comment that is no parameter
MOST_CHARACTERS = 10_000  # some writers put a whole XML document in a comment
_UNNUMBERED = 1000  # sorts after every number of three digits
_NAME = re.compile(r"(?:R(?=\d)|RMKS?|REM|REMARKS?|COMM|COMMENTS?|NOTES?)[ _]?(\d{0,3})", re.IGNORECASE)


def is_remark(name: str) -> bool:
    """Tell whether a parameter holds a line of remarks, as R1, RMK2 and REMARKS do."""
    return bool(_NAME.fullmatch(name))


def header_remarks(parameters: Sequence[Parameter]) -> tuple[str, ...]:
    """List the lines of remarks that say something, each once: first the numbered ones, in their order."""
    numbered = [
        (int(match[1] or _UNNUMBERED), each.value) for each in parameters if (match := _NAME.fullmatch(each.name))
    ]
    text = "\n".join(value for _, value in sorted(numbered, key=lambda pair: pair[0]))
    if len(text) > MOST_CHARACTERS:
        text = text[:MOST_CHARACTERS] + "…"
    lines = (" ".join(re.sub(r"[\x00-\x1f\x7f]", " ", line).split()) for line in text.splitlines())
    return tuple(dict.fromkeys(line for line in lines if any(map(str.isalpha, line))))
