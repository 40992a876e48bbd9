"""Words for the screen."""

import re

SOURCE_TITLES = {"sonic": "Sonic", "ultrasonic": "Ultrasonic", "combined": "Combined"}


def plain(text: object) -> str:
    """Text that Markdown shows as it was typed. The word joiner keeps `:smile:` and addresses from being converted."""
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(str(text).split()))
    return re.sub(r"(\\[:@]|www)(?=\S)", "\\1\u2060", escaped)


def refusal(error: object) -> str:
    """An error's message, without the option of the command line that it names: the page has a box for that."""
    return plain(re.sub(r" \(--[^)]*\)", "", str(error)))


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' if number != 1 else ''}"
