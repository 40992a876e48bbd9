"""What the type above a log says: the unit of its depths, the title of a pass, and the facts of the well."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

import numpy as np

from cemcore.domain.prints import Heading
from cemcore.domain.units import DepthUnit
from cemcore.readers.prints.shapes import closed, opened
from cemcore.readers.prints.sheet import Pixels
from cemcore.readers.prints.words import LARGEST_TYPE, TYPE_INK, Phrase, find_lettering, joined

MOST_PHRASES = 90  # that are read above a header
MOST_ROWS = 70  # of type that are read of a heading, in each direction
FEWEST_ROWS = 20  # pixels
SHORTEST_REMARK = 11  # times its height
LONGEST_PHRASE = 36
# Lengths along the print, in its own widths.
FOLD_WIDTHS = 1.4
REMARKS_WIDTHS = 2.9
_STATED = r"\bin ?{long}|{long} ?scaled|^\W*({long}|[(\[]{short})\W*$|\b(depth|md)\W*{short}\b|\d\d\.\d ?{short}\b"
_STATED += r"|\b(driller|logger|interval)\W*[\d ,.]{{3,}}{short}(?!\w)"
UNIT_WORDS: dict[DepthUnit, str] = {
    "ft": _STATED.format(long="(feet|ft)", short="(ft|feet|f|')") + r"|/ ?100 ?(ft|')",
    "m": _STATED.format(long="met(er|re)s", short="(m|met(er|re)s)"),
}
TITLE = r"\b(main|repeat|pressure|free pipe) ?(pass|section|log)\b"
CAPTIONS = {
    "well": r"well(?: name)?",
    "COMP": r"company|operator",
    "FLD": r"field",
    "DATE": r"(?:lo[\w ]{1,6} )?date",
}
NO_VALUE = r"created|information|sketch|location|print|engineer|field|well\b|company|county|(lo\w+ )?date"
API_NUMBER = r"(?<!\d)(\d{2}) ?- ?(\d{3}) ?- ?(\d{5})(?!\d)"
CASING_SIZES_IN = (2.875, 3.5, 4, 4.5, 5, 5.5, 6.625, 7, 7.625, 8.625, 9.625, 10.75, 11.75, 13.375, 16, 18.625, 20)


def stated_unit(texts: Sequence[str]) -> DepthUnit | None:
    """Give the unit of depth that these phrases state, unless they state both."""
    stated = [unit for unit, words in UNIT_WORDS.items() if any(re.search(words, text.lower()) for text in texts)]
    return stated[0] if len(stated) == 1 else None


def title(texts: Iterator[str]) -> str:
    """Find the title of a pass among the phrases that are nearest above its header."""
    found = (re.search(TITLE, text, re.IGNORECASE) for text in islice(texts, 20))
    return next((each[0].capitalize() for each in found if each), "")


def texts_above(pixels: Pixels) -> Iterator[str]:
    """Read the phrases in these rows from the bottom up, for as long as more are asked for."""
    phrases = find_lettering(np.ascontiguousarray(pixels)).phrases if len(pixels) >= FEWEST_ROWS else []
    wide = [each for each in phrases if each.right - each.left > 2.5 * each.height]
    return (each.text for each in sorted(wide, key=lambda each: -each.bottom)[:MOST_PHRASES])


def heading_rows(pixels: Pixels) -> list[list[Phrase]]:
    """Read the rows of type in a heading. Its first fold is mostly turned, so that it reads on the folded print."""
    width = pixels.shape[1]
    if len(pixels) < FEWEST_ROWS:
        return []
    turned = _phrases(np.rot90(pixels[: round(FOLD_WIDTHS * width)]))
    upright = _phrases(pixels[: round(REMARKS_WIDTHS * width)])
    lengths = [(p.column, p.right - p.left) for p in turned] + [(p.row, p.left - p.right) for p in upright]
    rows, votes = np.array(sorted([(0, 0), *lengths])).T
    fold = rows[np.cumsum(votes * np.abs(votes)).argmax()]  # type that is seen from the side makes only short phrases
    # After a turned fold, only the remarks are still wanted, and those are sentences.
    shortest = SHORTEST_REMARK if fold > width / 2 else 0
    upright = [p for p in upright if p.top > fold and p.right - p.left > shortest * p.height]
    found = [*_rows([p for p in turned if p.left < fold]), *_rows(upright)]
    return [row for row in found if joined(row)]


def heading_facts(rows: Sequence[Sequence[Phrase]], depth: float) -> Heading:
    """Pick out the facts of the well. Of several casings, the innermost one at this depth is offered."""
    facts = {key: next(filter(None, (_after(row, caption) for row in rows)), "") for key, caption in CAPTIONS.items()}
    lines = [joined(row) for row in rows]
    facts["UWI"] = next(("-".join(match.groups()) for line in lines if (match := re.search(API_NUMBER, line))), "")
    if not re.search(r"\b([0-2]?\d|3[01])\b.*\d\d", facts["DATE"]):
        del facts["DATE"]
    well = facts.pop("well")
    return Heading(well, {key: value for key, value in facts.items() if value}, _casing(lines, depth), _slurries(lines))


def _phrases(pixels: Pixels) -> list[Phrase]:
    """Find the phrases, with those in white on black. A long line of small print states no fact."""
    pixels = np.ascontiguousarray(pixels)
    is_black = pixels.max(axis=2) < TYPE_INK
    panels = closed(opened(is_black, 9, 9), 2 * LARGEST_TYPE, 2 * LARGEST_TYPE)
    found = find_lettering(np.where(panels[..., None], 255 - pixels, pixels)).phrases
    return [each for each in found if each.height < each.right - each.left < LONGEST_PHRASE * each.height]


def _rows(phrases: Sequence[Phrase]) -> list[list[Phrase]]:
    """Group the phrases that are level. A row without one long phrase is turned type, seen from the side."""
    rows: list[list[Phrase]] = []
    is_long = {each: each.right - each.left > 2.5 * each.height for each in phrases}
    for phrase in sorted(phrases, key=lambda each: (not is_long[each], each.row)):
        if row := next((row for row in rows if row[0].is_level_with(phrase)), None):
            if is_long[phrase] or abs(phrase.height - row[0].height) <= 2:
                row.append(phrase)
        elif is_long[phrase]:
            rows.append([phrase])
    return [sorted(row, key=lambda each: each.left) for row in rows[:MOST_ROWS]]


def _after(row: Sequence[Phrase], caption: str) -> str:
    """Give the words that follow a caption, up to the next wide gap."""
    for place, phrase in enumerate(row):
        if match := re.fullmatch(rf"(?:{caption})\b[ :]*(.*)", phrase.text, re.IGNORECASE):
            words = [match[1]] if match[1] else []
            for before, each in pairwise(row[place:]):
                if each.left - before.right > (3 if words else 25) * max(before.height, each.height):
                    break
                words.append(each.text)
            value = " ".join(words).strip(" :_")
            return value if len(value) > 2 and not re.match(NO_VALUE, value, re.IGNORECASE) else ""
    return ""


def _casing(lines: Sequence[str], depth: float) -> dict[str, float]:
    """Find a casing's size and weight: in the rows of a casing record, or each after a caption of its own."""
    strings, text = [], "\n".join(lines).lower()
    for rest in re.findall(r"(?:casing|string|liner|intermediate(?: #\d)?)[ :]+(\d.*)", text):
        rest = re.sub(r"(?<=\d)[ ,](?=\d{3}\b)", "", rest).replace("surface", "0")
        size, *others = (_number(each) for each in re.findall(r"(?<![\w-])\d+(?:[ -]\d/\d|\.\d+)?", rest))
        if len(others) < 3 or others[-2] <= depth <= others[-1]:
            strings.append((size, others[0] if others else 0))
    if match := re.search(r"casing\S* ?\S* s.ze[ :]+([\d.]+).*\n(?:.*we.[gq]ht[ :]+([\d.]+))?", text):
        strings.append((_number(match[1]), _number(match[2] or "0")))
    strings = [(size, weight) for size, weight in strings if size in CASING_SIZES_IN]
    weighed = [(size, weight) for size, weight in strings if 1.5 * size < weight < 8 * size]
    return dict(zip(("casing_od_in", "casing_weight_lb_ft"), min(weighed, default=()), strict=False))


def _number(text: str) -> float:
    whole, _, share = text.replace("-", " ").partition(" ")
    return float(".".join(whole.split(".")[:2]).strip(".") or 0) + (
        int(share[0]) / max(1, int(share[2])) if share else 0
    )


def _slurries(lines: Sequence[str]) -> tuple[float, ...]:
    """Find the densities that stand in a line about cement, or under one in a table."""
    found, since = list[float](), len(lines)
    for line in (each.lower() for each in lines):
        since = 0 if re.search(r"\b(le ?ad|tail|slurry)\b", line) else since + 1
        is_density = since <= 3 and "dens" in line
        if (since == 0 or is_density) and not re.search(r"spacer|mud|fluid", line):
            found += map(float, re.findall(r"\b(1\d(?:\.\d+)?) ?(?:ppg|[li1]b ?m? ?\S? ?[gq]al|#/gal)", line))
    return tuple(sorted(set(found)))
