"""The interpreter's own word on a case: conclusions, recommendations, and overrulings of what was computed."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from cemcore import store
from cemcore.diagnosis.diagnosis import Diagnosis
from cemcore.diagnosis.findings import QUESTIONS, Answer, Question
from cemcore.diagnosis.isolation import VERDICT_TITLES, Verdict, ZoneVerdict
from cemcore.diagnosis.opinion import Answered, Explained, OverruledTop, OverruledVerdict, Statement, quoted
from cemcore.diagnosis.ranges import flatters
from cemcore.domain.errors import InputError
from cemcore.domain.intervals import Interval
from cemcore.domain.settings import Reference
from cemcore.domain.units import format_length, format_range
from cemcore.domain.zones import Zone
from cemcore.store.opinions import Subject
from cemcore.workspace.base import author_name

if TYPE_CHECKING:
    from cemcore.workspace import Workspace

LONGEST_REASON = 1000
LONGEST_CONCLUSIONS = 10_000
DEEPEST_TOP_M = 15_000.0  # about the longest well ever drilled
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def conclude(
    self: "Workspace",
    case: str,
    conclusions: str | None = None,
    recommendations: str | None = None,
    author: str | None = None,
) -> None:
    """Store the conclusions or the recommendations that a case's report carries. `diagnose` has them in `opinion`.

    Args:
        case: The name of the case.
        conclusions: Plain text, whose lines are kept. None leaves them as they are, and an empty text removes them.
        recommendations: Likewise.
        author: Who wrote them. The default is your account's name.
    """
    given: Mapping[Subject, str | None] = {"conclusions": conclusions, "recommendations": recommendations}
    texts = {
        name: clean_text(text, f"The {name}", LONGEST_CONCLUSIONS) for name, text in given.items() if text is not None
    }
    with self._lease.write() as db:
        key = store.cases.case_id(db, case)
        stored = store.opinions.statements(db, key)
        for subject, text in texts.items():
            if text != (old.text if (old := getattr(stored, subject)) else ""):
                store.opinions.add(db, key, subject, Statement(text, author_name(author), datetime.now(UTC)))


def overrule_verdict(
    self: "Workspace", case: str | Diagnosis, zone: str | Zone, verdict: Verdict, reason: str, author: str | None = None
) -> None:
    """Put your own verdict on a stored zone. The computed one stays beside it, wherever it is shown.

    Args:
        case: The name of a case, or the diagnosis of it that you looked at.
        zone: The zone, its name, or its mark, such as `Z2`.
        verdict: `meets_rule`, `fails_rule` or `cannot_tell`.
        reason: Why, for the reader of the report.
        author: Whose verdict it is. The default is your account's name.

    Example:
        >>> workspace.overrule_verdict("Simulated A", "Z1", "cannot_tell", "The tool was off centre", "Ada")
        >>> diagnosis = workspace.diagnose("Simulated A")
        >>> diagnosis.opinion.verdict(diagnosis.verdicts[0])
        'cannot_tell'
    """
    if verdict not in VERDICT_TITLES:
        raise InputError(f"A verdict is one of {', '.join(VERDICT_TITLES)}, and not {verdict!r}.")
    text, diagnosis = _reason(reason), self.diagnose(case) if isinstance(case, str) else case
    computed = _named(diagnosis, zone)
    judged, standing = computed.zone, diagnosis.opinion.stored(computed)
    if verdict == computed.verdict and not standing:
        raise InputError(f"The computed verdict on {judged.name} is {quoted(verdict)} already.")
    statement = OverruledVerdict(
        text,
        author_name(author),
        datetime.now(UTC),
        zone=judged.name,
        top_m=judged.top_m,
        bottom_m=judged.bottom_m,
        verdict=verdict,
        computed=computed.verdict,
        longest_m=computed.good.longest_m,
        cumulative_m=computed.good.cumulative_m,
        channel_m=computed.channel_m,
        rule_continuous_m=computed.rule.continuous_m,
        rule_cumulative_m=computed.rule.cumulative_m,
        digest=diagnosis.opinion.standing(computed).digest,
    )
    with self._lease.write() as db:
        store.opinions.add(db, self.summary_by_id(diagnosis.case.id).id, "verdict", statement)


def overrule_top_of_cement(
    self: "Workspace", case: str | Diagnosis, depth_m: float, reason: str, author: str | None = None
) -> None:
    """Put your own top of cement beside the computed one. No cement above it counts in the verdicts that stand.

    Args:
        case: The name of a case, or the diagnosis of it that you looked at.
        depth_m: The top of cement. It may lie above or below the log.
        reason: Why, for the reader of the report.
        author: Whose top it is. The default is your account's name.
    """
    text, diagnosis = _reason(reason), self.diagnose(case) if isinstance(case, str) else case
    shallowest_m, unit = min(0.0, diagnosis.case.top_m), diagnosis.case.depth_unit
    if not shallowest_m <= depth_m <= DEEPEST_TOP_M:
        limits = f"{format_length(shallowest_m, unit)} and {format_length(DEEPEST_TOP_M, unit)}"
        raise InputError(f"A top of cement must lie between {limits}.")
    signed = (text, author_name(author), datetime.now(UTC))
    statement = OverruledTop(*signed, round(float(depth_m), 6), diagnosis.top_of_cement.depth_m)
    with self._lease.write() as db:
        store.opinions.add(db, self.summary_by_id(diagnosis.case.id).id, "top_of_cement", statement)


def withdraw_overruling(
    self: "Workspace", case: str, zone: str | Zone | None = None, author: str | None = None
) -> None:
    """Let the computed answer stand again. The overruling stays on record, in the table `statements`.

    Args:
        case: The name of the case.
        zone: The zone, its name or its mark, even if it has since been changed. None is the top of cement.
        author: Who withdraws it. The default is your account's name.
    """
    if isinstance(zone, str):
        diagnosis = self.diagnose(case)
        lapsed = (Zone(each.top_m, each.bottom_m, each.zone) for each in diagnosis.opinion.lapsed if each.zone == zone)
        zone = next(lapsed, None) or _named(diagnosis, zone).zone
    with self._lease.write() as db:
        key = store.cases.case_id(db, case)
        stored = store.opinions.statements(db, key)
        found = next((each for each in stored.verdicts if each.is_on(zone)), None) if zone else stored.top
        if found is None:
            raise InputError(f"The {f'verdict on {zone.name}' if zone else 'top of cement'} has not been overruled.")
        withdrawal = replace(found, text="", author=author_name(author), time=datetime.now(UTC))
        store.opinions.add(db, key, "verdict" if zone else "top_of_cement", withdrawal)


def answer_question(
    self: "Workspace",
    case: str | Diagnosis,
    question: Question,
    answer: Answer,
    reason: str,
    zone: str | Zone | None = None,
    author: str | None = None,
) -> None:
    """Answer one of the five questions under your name. A yes settles what the log leaves open, and nothing else.

    It lapses if the log's own answer changes at those depths.

    Args:
        case: The name of a case, or the diagnosis of it that you looked at.
        question: `measured`, `scale`, `good`, `place` or `agreed`.
        answer: `yes` or `no`.
        reason: Why, for the reader of the report.
        zone: The zone, its name or its mark. The default is the whole log.
        author: Whose answer it is. The default is your account's name.

    Example:
        >>> workspace.answer_question("Simulated A", "place", "no", "A window was milled here", "Z1", "Ada")
        >>> workspace.diagnose("Simulated A").verdicts[0].check("place").answer
        'no'
        >>> workspace.withdraw_answer("Simulated A", "place")
    """
    if question not in QUESTIONS or answer not in ("yes", "no"):
        raise InputError(f"A question is one of {', '.join(QUESTIONS)}, and its answer is yes or no.")
    text, seen = _reason(reason), self.diagnose(case) if isinstance(case, str) else case
    if zone is None and seen.is_zoned:
        seen = self.diagnose(seen.case.name, zones=[], scale=seen.scale.name)
    judged = seen.opinion.standing(_named(seen, zone) if zone else seen.verdicts[0])
    signed, depths_m = (text, author_name(author), datetime.now(UTC)), (judged.zone.top_m, judged.zone.bottom_m)
    statement = Answered(*signed, question, answer, *depths_m, judged.check(question).digest)
    with self._lease.write() as db:
        store.opinions.add(db, self.summary_by_id(seen.case.id).id, "answer", statement)


def withdraw_answer(
    self: "Workspace", case: str, question: Question, zone: str | Interval | None = None, author: str | None = None
) -> None:
    """Let the log's own answer to a question stand again. Yours stays on record, in the table `statements`.

    Args:
        case: The name of the case.
        question: `measured`, `scale`, `good`, `place` or `agreed`.
        zone: The zone, its name or its mark, or the depths of the answer. The default is every answer to the question.
        author: Who withdraws it. The default is your account's name.
    """
    span = _named(self.diagnose(case), zone).zone if isinstance(zone, str) else zone
    with self._lease.write() as db:
        key = store.cases.case_id(db, case)
        given = (each for each in store.opinions.statements(db, key).answers if each.question == question)
        if not (found := [x for x in given if not span or x.span == Interval(span.top_m, span.bottom_m)]):
            raise InputError("Nobody has answered that question there.")
        for each in found:
            store.opinions.add(
                db, key, "answer", replace(each, text="", author=author_name(author), time=datetime.now(UTC))
            )


def explain_references(self: "Workspace", case: str, reason: str, author: str | None = None) -> list[Reference]:
    """Say why references were typed outside their expected range, so that a zone can pass on them. Return those.

    The reason is for those that have none yet, or else it replaces every reason. It holds for that value alone.

    Args:
        case: The name of the case.
        reason: Why, for the reader of the report.
        author: Whose reason it is. The default is your account's name.
    """
    text, diagnosis = _reason(reason), self.diagnose(case)
    typed = diagnosis.unexplained or list(filter(flatters, diagnosis.references))
    with self._lease.write() as db:
        for each in typed:
            statement = Explained(text, author_name(author), datetime.now(UTC), each.key, each.value)
            store.opinions.add(db, self.summary_by_id(diagnosis.case.id).id, "reference", statement)
    return typed


def clean_text(text: str, what: str, longest: int) -> str:
    """Return text with its lines kept, and without the control characters that come with pasting."""
    if len(text) > longest:
        raise InputError(f"{what} can have {longest:,} characters, and not {len(text):,}.")
    lines = (_UNPRINTABLE.sub(" ", line).rstrip() for line in text.splitlines())
    return "\n".join(lines).strip()


def _reason(text: str) -> str:
    if reason := " ".join(clean_text(text, "A reason", LONGEST_REASON).split()):
        return reason
    raise InputError("It needs a reason, for the reader of the report.")


def _named(diagnosis: Diagnosis, zone: str | Zone) -> ZoneVerdict:
    """Find a zone's verdict. A name is tried before a mark, and one that several zones bear is refused."""
    marked, unit = diagnosis.marked, diagnosis.case.depth_unit
    if not marked:
        raise InputError("This case has no zones yet, so it has no verdict to overrule or to answer for.")
    found = [each for each in marked.values() if zone in (each.zone, each.zone.name)]
    if not found and isinstance(zone, str) and zone in marked:
        return marked[zone]
    if len(found) == 1:
        return found[0]
    listed = "; ".join(
        f"{mark} {each.zone.name}, {format_range(each.zone.top_m, each.zone.bottom_m, unit)}"
        for mark, each in marked.items()
        if each in found or not found
    )
    name = zone if isinstance(zone, str) else zone.name
    raise InputError(
        f"{'Several zones are' if found else 'No zone is'} named {name}. Give one of these marks: {listed}."
    )
