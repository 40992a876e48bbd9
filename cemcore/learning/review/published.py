"""The scores that the paper printed, to set beside a team's own. Its five wells are private."""

import polars as pl

CITATION = (
    "Bernardini, Monteiro, Ferraz, Viterbo and Araujo, “An Approach for Acquiring Knowledge in Complex Domains "
    "Involving Different Data Sources and Uncertinty in Label Information”, ICEIS 2020, pp. 563–570, "
    "doi 10.5220/0009418905630570"
)
CAVEATS = (
    "These scores are on the authors' private wells, so they cannot be compared cell by cell with any others.",
    "The diagonal comes from 10-fold cross-validation on the case itself, which says little about a new well.",
    "All values are as printed, including sonic 14 on 14, where err_normalized (0.09) cannot exceed err (0.07).",
    "In the good/bad experiment, the diagonal values 0.82 and 0.99 look like accuracies rather than errors.",
)

CLASS_COUNTS = {
    "sonic": {
        "11": (0, 246, 186, 13, 12),
        "12": (57, 32, 243, 349, 752),
        "14": (70, 0, 150, 271, 443),
        "15": (114, 142, 167, 70, 0),
        "16": (66, 0, 131, 21, 483),
    },
    "ultrasonic": {
        "11": (0, 0, 146, 72, 4),
        "12": (88, 69, 15, 157, 430),
        "14": (24, 13, 20, 27, 383),
        "15": (38, 152, 31, 20, 6),
        "16": (32, 0, 0, 0, 320),
    },
}
"""Instances of classes 1 to 5 in each case of the five-class experiment."""

# A row for each case trained on. The columns are the cases tested on, in the order of the rows.
_ERR: dict[tuple[str, str], dict[str, tuple[float, ...]]] = {
    ("five", "sonic"): {
        "11": (0.33, 0.89, 0.90, 0.73, 0.83),
        "12": (0.78, 0.26, 0.60, 0.66, 0.67),
        "14": (0.91, 0.41, 0.07, 0.87, 0.15),
        "15": (0.73, 0.84, 0.94, 0.37, 0.88),
        "16": (0.85, 0.39, 0.09, 0.84, 0.09),
    },
    ("five", "ultrasonic"): {
        "11": (0.13, 0.48, 0.32, 0.92, 0.17),
        "12": (0.94, 0.29, 0.18, 0.90, 0.03),
        "14": (0.96, 0.33, 0.12, 0.83, 0.02),
        "15": (0.99, 0.74, 0.67, 0.16, 0.84),
        "16": (0.96, 0.33, 0.13, 0.96, 0.01),
    },
    ("good_bad", "sonic"): {
        "12": (0.02, 0.01, 0.20, 0.16),
        "14": (0.19, 0.01, 0.40, 0.16),
        "16": (0.16, 0.08, 0.82, 0.16),
        "15": (0.43, 0.11, 0.66, 0.08),
    },
    ("good_bad", "ultrasonic"): {
        "12": (0.01, 0.24, 0.35, 0.08),
        "14": (0.29, 0.99, 0.79, 0.89),
        "16": (0.18, 0.13, 0.03, 0.08),
        "15": (0.55, 0.66, 0.43, 0.01),
    },
}
_ERR_NORMALIZED = _ERR | {  # with two classes it is the same as err
    ("five", "sonic"): {
        "11": (0.10, 0.51, 0.55, 0.23, 0.48),
        "12": (0.30, 0.07, 0.25, 0.26, 0.28),
        "14": (0.49, 0.15, 0.09, 0.47, 0.07),
        "15": (0.22, 0.36, 0.52, 0.10, 0.41),
        "16": (0.46, 0.13, 0.03, 0.44, 0.04),
    },
    ("five", "ultrasonic"): {
        "11": (0.03, 0.16, 0.10, 0.42, 0.08),
        "12": (0.44, 0.09, 0.06, 0.42, 0.01),
        "14": (0.46, 0.12, 0.04, 0.49, 0.02),
        "15": (0.42, 0.59, 0.58, 0.05, 0.83),
        "16": (0.54, 0.13, 0.05, 0.62, 0.01),
    },
}


def published_scores() -> pl.DataFrame:
    """Return a row for each cell of the paper's tables. `classes_seen` is null where the paper omits it."""
    return pl.DataFrame(
        {
            "experiment": experiment,
            "source": source,
            "kind": "within" if train == test else "cross",
            "train": train,
            "test": test,
            "err": errs[column],
            "err_normalized": _ERR_NORMALIZED[experiment, source][train][column],
            "classes_seen": sum(map(bool, CLASS_COUNTS[source][train])) if experiment == "five" else None,
        }
        for (experiment, source), table in _ERR.items()
        for train, errs in table.items()
        for column, test in enumerate(table)
    )
