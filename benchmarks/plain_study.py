"""The paper's study as one would write it with NumPy and scikit-learn alone: the peer in benchmarks/study.py.

Takes a folder with one .npz file per case and prints the scores as JSON.
"""

import json
import sys
import warnings
from pathlib import Path

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler


def runs_above(trace, high):
    return np.flatnonzero(np.diff(trace > high, prepend=False, append=False)).reshape(-1, 2)


def vdl_features(case, tops):
    depth, traces = case["sonic_depth"], case["sonic_values"]
    logged = ~np.isnan(traces).all(axis=1)
    depth, traces = depth[logged], np.nan_to_num(traces[logged] - np.nanmean(traces))
    loudest = np.argsort((traces**2).sum(axis=1))[-round(0.02 * len(traces)) :]
    free_pipe = np.median(traces[loudest], axis=0)
    high = 0.25 * free_pipe.max()
    start, stop = runs_above(free_pipe, high)[0]
    span = traces.min(), traces.max()
    rows = []
    for top in tops:
        metre = traces[(depth >= top) & (depth < top + 1)]
        peaks = [np.maximum.reduceat(trace, runs_above(trace, high)[:, 0]).sum() for trace in metre]
        shares = np.histogram(metre, 4, span)[0] / metre.size
        rows.append([top + 0.5, metre[:, start:stop].max(), *shares, np.mean(peaks)])
    return np.array(rows)


def dimension(window, sizes=(1, 2, 4, 8, 16)):
    counts = []
    for size in sizes:
        strips = np.logical_or.reduceat(window, np.arange(0, window.shape[0], size), axis=0)
        counts.append(np.logical_or.reduceat(strips, np.arange(0, window.shape[1], size), axis=1).sum())
    return -np.polyfit(np.log(sizes), np.log(np.maximum(counts, 1)), 1)[0]


def lacunarity(window, size):
    wrapped = np.hstack([window, window[:, : size - 1]])
    table = np.pad(wrapped.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
    mass = table[size:, size:] - table[:-size, size:] - table[size:, :-size] + table[:-size, :-size]
    return (mass**2).mean() / mass.mean() ** 2 if mass.any() else 1.0


def ultrasonic_features(case, tops):
    depth, missing = case["ultrasonic_depth"], case["ultrasonic_values"] < case["solid_mrayl"]
    step = np.median(np.diff(depth))
    rows = []
    for top in tops:
        window = missing[(depth >= top - 2) & (depth < top + 3 + step)][: round(5 / step)]
        rows.append([top + 0.5, dimension(window), *(lacunarity(window, size) for size in (2, 3, 4, 6, 8, 12, 16))])
    return np.array(rows)


def study(folder):
    cases = {path.stem: np.load(path) for path in sorted(Path(folder).glob("*.npz"))}
    for source, features in (("sonic", vdl_features), ("ultrasonic", ultrasonic_features)):
        data = {
            name: (features(case, case[f"{source}_tops"]), case[f"{source}_labels"]) for name, case in cases.items()
        }
        for train, (x, y) in data.items():
            model = make_pipeline(MinMaxScaler(), MLPClassifier((200,), random_state=0)).fit(x, y)
            for test, (test_x, labels) in data.items():
                if test == train:
                    predicted = cross_val_predict(model, x, y, cv=KFold(10, shuffle=True, random_state=0))
                else:
                    predicted = model.predict(test_x)
                errors = np.abs(predicted - labels)
                names = {"source": source, "train": train, "test": test}
                yield names | {"n": len(errors), "err": (errors > 0).mean(), "err_normalized": errors.mean() / 4}


if __name__ == "__main__":
    warnings.simplefilter("ignore", ConvergenceWarning)
    print(json.dumps(list(study(sys.argv[1]))))
