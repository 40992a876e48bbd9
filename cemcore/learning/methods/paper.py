"""The published classifier: a multilayer perceptron with one hidden layer, on min-max scaled features."""

import warnings
from collections.abc import Sequence

import numpy as np
import polars as pl

from cemcore.domain.arrays import Floats, Ints
from cemcore.domain.labels import UNLABELLED
from cemcore.domain.scales import Scale
from cemcore.learning.method import GRADES, Assessment, Dataset, FeatureSet, Method, Parameters
from cemcore.learning.methods import paper_features

HIDDEN_UNITS = 200


def _inputs(dataset: Dataset) -> Floats:
    return dataset.features.drop("top_m", "reason").to_numpy()


def _fit(datasets: Sequence[Dataset], scale: Scale, seed: int) -> Parameters:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPClassifier
    from sklearn.preprocessing import MinMaxScaler

    inputs = np.concatenate([_inputs(each)[each.targets != UNLABELLED] for each in datasets])
    targets = np.concatenate([each.targets[each.targets != UNLABELLED] for each in datasets])
    scaler = MinMaxScaler()
    network = MLPClassifier(hidden_layer_sizes=(HIDDEN_UNITS,), random_state=seed)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # 200 epochs are part of the method
        # scikit-learn answers Ctrl-C with a warning and a half-trained network, which must never be stored.
        warnings.filterwarnings("error", "Training interrupted")
        try:
            network.fit(scaler.fit_transform(inputs), targets)
        except UserWarning:
            raise KeyboardInterrupt from None
    model = {
        "classes": network.classes_,
        "gain": scaler.scale_,
        "offset": scaler.min_,
        "hidden_weights": network.coefs_[0],
        "hidden_bias": network.intercepts_[0],
        "output_weights": network.coefs_[1],
        "output_bias": network.intercepts_[1],
    }
    # In double precision, as they are stored, so that a fresh model and a stored one predict the same.
    return {name: array.astype(float) for name, array in model.items()}


def _logits(model: Parameters, inputs: Floats) -> Floats:
    scaled = np.nan_to_num(inputs * model["gain"] + model["offset"])
    hidden = np.maximum(scaled @ model["hidden_weights"] + model["hidden_bias"], 0)
    logits = hidden @ model["output_weights"] + model["output_bias"]
    if len(model["classes"]) == 2:  # the one output is the log-odds of the second class
        return np.column_stack([np.zeros(len(logits)), logits])
    return logits


def _classify(models: Sequence[Parameters], dataset: Dataset, scale: Scale) -> list[Ints]:
    inputs = _inputs(dataset)
    return [model["classes"][_logits(model, inputs).argmax(axis=1)].astype(np.int8) for model in models]


def _predict(model: Parameters, dataset: Dataset, scale: Scale) -> pl.DataFrame:
    logits = _logits(model, _inputs(dataset))
    probability = 1 / np.exp(logits - logits.max(axis=1, keepdims=True)).sum(axis=1)
    return pl.DataFrame(
        {
            "top_m": dataset.features["top_m"],
            "predicted": model["classes"][logits.argmax(axis=1)].astype(np.int8),
            "confidence": probability if len(model["classes"]) > 1 else None,  # one class is no choice at all
            "reason": None,
            "evidence": None,
        },
        schema=GRADES,
    )


PAPER = Method(
    "paper",
    1,
    _fit,
    _predict,
    _classify,
    folds="shuffled",
    pooled=False,
    fit_s=0.3,
    features=FeatureSet("paper", paper_features.VERSION, lambda case: Assessment(paper_features.paper_features(case))),
    about="The published method, for comparison. Takes a minute or more.",
)
