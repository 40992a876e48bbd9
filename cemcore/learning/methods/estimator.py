"""Any scikit-learn classifier as a method.

A fitted classifier is code, so it is never stored. Its grades of the other cases are stored in its place, and the
method of a stored run only looks them up. Nothing that a workspace names is ever imported.
"""

import pkgutil
import time
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any, Protocol

import numpy as np
import polars as pl

from cemcore.domain.arrays import Floats, Ints
from cemcore.domain.errors import InputError
from cemcore.domain.scales import Scale
from cemcore.learning.method import GRADES, Dataset, Method, Parameters
from cemcore.learning.methods.inputs import input_names
from cemcore.learning.study.fitting import inputs_digest

FAILED = "the classifier failed: "


class Classifier(Protocol):
    """What scikit-learn calls a classifier. It may be a pipeline or a search."""

    def fit(self, inputs: Any, targets: Any, /) -> Any: ...

    def predict(self, inputs: Any, /) -> Any: ...


class _Fitted(dict[str, Floats]):
    """A classifier in memory. As a mapping, which is all that is stored, it holds the grades that it gave to pairs."""

    classifier: Any = None
    fill: dict[str, float]  # what stands in for the missing values of each input
    failure = ""


def names_code(method: str) -> bool:
    """Say whether a method's name is that of a classifier, `module:name`."""
    return ":" in method


def imported_method(name: str) -> Method:
    """Import `module:name`, which is a classifier, its class, or a function that returns one.

    This runs the module, so the name must come from the command line or from Python.
    """
    try:
        found = pkgutil.resolve_name(name)
        classifier = found() if isinstance(found, type) or (callable(found) and not hasattr(found, "fit")) else found
    except Exception as error:  # the module is the user's, and may raise anything
        raise InputError(
            f"{name} cannot be loaded: {error}. Name a classifier as module:name, such as "
            "sklearn.ensemble:RandomForestClassifier."
        ) from error
    return classifier_method(classifier, name)


def classifier_method(classifier: Classifier, name: str | None = None) -> Method:
    """Return the method that fits copies of a classifier, on the folds of `default`."""
    from sklearn.base import is_classifier

    kind = type(classifier)
    name = name or f"{kind.__module__.partition('._')[0]}:{kind.__name__}"
    if isinstance(classifier, type):
        raise InputError(f"Give an instance of the classifier, such as {classifier.__name__}(), and not its class.")
    if not hasattr(classifier, "__sklearn_tags__") or not is_classifier(classifier):
        raise InputError(f"{name} is not a scikit-learn classifier.")
    # Nothing tells whether the code is as it was, so each use is a version of its own, and reuses no earlier fit.
    stored = stored_method(name, time.time_ns())
    return replace(
        stored,
        fit=partial(_fit, classifier),
        predict=_predict,
        classify=partial(_classify_and_record, stored),
        about=" ".join(repr(classifier).split()),
    )


def stored_method(name: str, version: int) -> Method:
    """Return the method of a stored run of a classifier. It gives the grades that were recorded, and cannot fit."""

    def fit(datasets: Sequence[Dataset], scale: Scale, seed: int) -> Parameters:
        raise InputError(f"To train {name} again, name it on the command line or in Python.")

    def classify(models: Sequence[Parameters], dataset: Dataset, scale: Scale) -> list[Ints]:
        digest = inputs_digest(method, dataset)
        return [np.repeat(*model[digest].astype(int)).astype(np.int8) for model in models]

    def predict(model: Parameters, dataset: Dataset, scale: Scale) -> pl.DataFrame:
        return _grades(dataset, classify([model], dataset, scale)[0], None, FAILED + "see the run's notes")

    # Local workers are never worth starting: they may be unable to import the classifier, and it has its own `n_jobs`.
    method = Method(name, version, fit, predict, classify, folds="blocks", pooled=True, fit_s=0)
    return method


def failure_notes(method: Method, predictions: pl.DataFrame) -> list[str]:
    """Say where a classifier could not be fitted. If it graded nothing at all, raise its error."""
    own = predictions.filter(pl.col("kind").is_in(["within", "held_out"]))
    failed = own.filter(pl.col("reason").str.starts_with(FAILED)).unique(["case", "source"], maintain_order=True)
    if failed.height and own["predicted"].is_null().all():
        raise InputError(f"{method.name} could not be fitted: {failed['reason'][0].removeprefix(FAILED)}")
    return [f"{case}, {source}: {reason}" for case, source, reason in failed["case", "source", "reason"].iter_rows()]


def _fit(template: Any, datasets: Sequence[Dataset], scale: Scale, seed: int) -> Parameters:
    from sklearn.base import clone
    from sklearn.dummy import DummyClassifier
    from sklearn.utils import get_tags

    inputs = pl.concat(_inputs(each).filter(each.targets > 0) for each in datasets)
    targets = np.concatenate([each.targets[each.targets > 0] for each in datasets])
    model, medians = _Fitted(), inputs.median().row(0, named=True)
    takes_missing = get_tags(template).input_tags.allow_nan
    model.fill = {name: median or 0.0 for name, median in medians.items() if median is None or not takes_missing}
    classifier = clone(template) if len(np.unique(targets)) > 1 else DummyClassifier()
    unseeded = [key for key, value in classifier.get_params().items() if key.endswith("random_state") and value is None]
    try:
        classifier.set_params(**dict.fromkeys(unseeded, seed)).fit(_filled(inputs, model), targets)
        classifier.predict(_filled(inputs.head(1), model))  # nearest neighbours complain of too few metres only now
        model.classifier = classifier
    except (ValueError, TypeError) as error:  # one fold that is too small for it must not end the study
        model.failure = FAILED + " ".join(str(error).split())[:300]
    return model


def _predict(model: Any, dataset: Dataset, scale: Scale) -> pl.DataFrame:
    inputs, confidence = _inputs(dataset), None
    classes = _classes(model, inputs)
    if hasattr(model.classifier, "predict_proba") and len(model.classifier.classes_) > 1:
        chosen = classes[:, None] == model.classifier.classes_
        confidence = (model.classifier.predict_proba(_filled(inputs, model)) * chosen).sum(axis=1)
    return _grades(dataset, classes, confidence, model.failure)


def _classify_and_record(method: Method, models: Sequence[Any], dataset: Dataset, scale: Scale) -> list[Ints]:
    inputs, digest = _inputs(dataset), inputs_digest(method, dataset)
    answers = [_classes(model, inputs) for model in models]
    for model, classes in zip(models, answers, strict=True):
        starts = np.flatnonzero(np.diff(classes, prepend=-1))
        model[digest] = np.array([classes[starts], np.diff(starts, append=len(classes))], float)  # classes and lengths
    return answers


def _classes(model: _Fitted, inputs: pl.DataFrame) -> Ints:
    if model.failure:
        return np.zeros(inputs.height, np.int8)
    return np.ravel(model.classifier.predict(_filled(inputs, model))).astype(np.int8)


def _inputs(dataset: Dataset) -> pl.DataFrame:
    values = pl.col(input_names(dataset.features)).cast(pl.Float64)
    return dataset.features.select(pl.when(values.is_finite()).then(values))


def _filled(inputs: pl.DataFrame, model: _Fitted) -> pl.DataFrame:
    return inputs.with_columns(pl.col(name).fill_null(value) for name, value in model.fill.items())


def _grades(dataset: Dataset, classes: Ints, confidence: Floats | None, failure: str) -> pl.DataFrame:
    columns = {"top_m": dataset.features["top_m"], "predicted": classes, "confidence": confidence}
    graded = pl.col("predicted") > 0
    return (
        pl.DataFrame(columns)
        .with_columns(
            predicted=pl.when(graded).then("predicted"),
            reason=pl.when(~graded).then(pl.lit(failure)),
            evidence=pl.when(graded).then(pl.lit(dataset.draft["evidence"])),
        )
        .cast(GRADES)
    )
