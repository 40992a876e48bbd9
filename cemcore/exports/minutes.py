"""The minutes of a review meeting."""

from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path

import polars as pl
from jinja2 import Template

from cemcore.domain.cases import CaseSummary
from cemcore.domain.causes import Cause, Tag, with_earlier
from cemcore.domain.runs import Run
from cemcore.figures import review_tables as tables
from cemcore.figures.learned import explain
from cemcore.learning.review.errors import HAS_CAUSE
from cemcore.learning.review.learned import Learned

LISTED_ERRORS = 25


def minutes_html(
    *,
    run: Run,
    stale: Sequence[str],
    cases: Sequence[CaseSummary],
    causes: Mapping[str, Cause],
    scores: pl.DataFrame,
    explained: pl.DataFrame,
    errors: pl.DataFrame,
    tags: Sequence[Tag],
    agreement: pl.DataFrame,
    changes: pl.DataFrame | None,
    learned: Sequence[Learned],
    why_not_learned: str | None,
) -> str:
    untagged = errors.filter(pl.col("cause").is_null())
    tagged_share = pl.col("steps").filter(HAS_CAUSE).sum() / pl.col("steps").sum()
    sections = {
        "Scores": tables.pooled_scores(scores, run.scale),
        "Share of the error by cause": tables.explained_table(explained, causes),
        "Tags": tables.tag_table(tags, causes, cases),
        "Detectors against the tags": tables.agreement_table(agreement, causes),
        **({} if changes is None else {"What changed since the run before": tables.changes_table(changes)}),
        "The gravest errors still to explain": tables.error_table(untagged.head(LISTED_ERRORS), run.scale, cases),
    }
    template = Template(Path(__file__).with_suffix(".html").read_text(encoding="utf-8"), autoescape=True)
    return template.render(
        today=date.today(),
        run=run,
        stale=stale,
        simulated=any(case.simulated for case in cases if case.name in run.cases),
        authors=sorted({tag.author for tag in with_earlier(tags)}),
        sources=[
            (source, share, errors.filter(source=source).height, untagged.filter(source=source).height)
            for source, share in explained.group_by("source").agg(tagged_share).sort("source").iter_rows()
        ],
        explanations={each.source: explain(each, run.scale) for each in learned},
        why_not_learned=why_not_learned,
        sections=sections,
    )
