"""Formatting of users' text and of error messages for the screen."""

import re

SOURCE_TITLES = {"sonic": "Sonic", "ultrasonic": "Ultrasonic", "combined": "Combined"}


def plain(text: object) -> str:
    """Escape text so that Markdown shows it as typed. A word joiner stops emoji codes, automatic links and arrows."""
    escaped = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(str(text).split()))
    return re.sub(r"(\\[:@](?=\S)|\\[<>~-](?=\\[>=-])|www(?=\S))", "\\1\u2060", escaped)


def refusal(error: object) -> str:
    """Return an error's message as it is shown on a page."""
    return plain(without_options(str(error)))


def without_options(message: str) -> str:
    """Remove the command-line options that a message names, since the page has boxes for them."""
    return re.sub(r" \(--[^)]*\)", "", message)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' if number != 1 else ''}"
