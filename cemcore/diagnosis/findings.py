"""The five questions that a pass must answer, and the form of an answer."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Question = Literal["measured", "scale", "good", "place", "agreed"]
Answer = Literal["yes", "no", "not_known"]
Demand = Literal["all_round", "to_rock"]

QUESTIONS: dict[Question, str] = {
    "measured": "Was it measured?",
    "scale": "Is the scale checked?",
    "good": "Is it good enough?",
    "place": "Is it in the right place?",
    "agreed": "Does nothing disagree?",
}
ANSWERS: dict[Answer, str] = {"yes": "Yes", "no": "No", "not_known": "Not known"}
OF_THE_LOG: tuple[Question, ...] = ("measured", "scale")
"""These ask about the log and not about the cement, so a no leaves the cement unknown and fails no zone."""


class Step(NamedTuple):
    """What to do next: in a few words that fit a column, and in full. `gives` is the kind of fact that it asks for."""

    action: str
    text: str
    gives: Literal["answer", "confirmation", "context", "reason"] = "answer"


NO_STEP = Step("", "")


@dataclass(frozen=True)
class Finding:
    """One ground for one answer to one question. `why` is a clause of at most 12 words.

    A `step` asks for the fact that would settle it. A pass that needs a yes with `rests_on` says that it does.
    A finding that `yields_to_labels` does not hold where a person has graded the cement as good, and one with a
    `demand` holds only under a rule that makes that demand. `is_signed` marks a person's own answer.
    """

    question: Question
    answer: Answer
    why: str
    step: Step = NO_STEP
    rests_on: str = ""
    yields_to_labels: bool = False
    demand: Demand | None = None
    is_signed: bool = False

    @property
    def fails(self) -> bool:
        """Whether it shows that the cement is no barrier."""
        return self.answer == "no" and self.question not in OF_THE_LOG

    @property
    def is_fault(self) -> bool:
        """Whether it is the log's own reason why a depth was not measured."""
        return (self.question, self.answer, self.is_signed) == ("measured", "no", False)

    @property
    def is_open(self) -> bool:
        """Whether a person's yes can settle it. No word replaces a measurement that is missing or demanded."""
        return not self.demand and (self.answer == "not_known" or (self.answer, self.question) == ("no", "scale"))


@dataclass(frozen=True)
class Check:
    """A line of a zone's checklist. `digest` differs whenever the log's own answer anywhere in the zone does."""

    question: Question
    answer: Answer
    sentence: str
    digest: str = ""

    @property
    def line(self) -> str:
        """For example `Is the scale checked? Yes. A map bears it out.`"""
        return f"{QUESTIONS[self.question]} {ANSWERS[self.answer]}. {self.sentence}"
