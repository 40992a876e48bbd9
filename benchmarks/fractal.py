"""Fractal dimension and lacunarity for every 5 m window of a well, against FreeAeon-Fractal's batch mode.

The peer brings OpenCV and pandas, so give it an environment of its own and run this from the checkout:

    python -m venv ../peer && ../peer/bin/pip install FreeAeon-Fractal==1.0.5 -e .
    ../peer/bin/python benchmarks/fractal.py
"""

import timeit

import numpy as np
from FreeAeonFractal.FAImageFD import CFAImageFD
from FreeAeonFractal.FAImageLAC import CFAImageLAC

from cemcore.signals.fractal import box_dimension, lacunarity

SIZES = (2, 4, 8, 16, 32)
HEIGHT, WIDTH, STEP_M = 33, 72, 0.1524
TARGET = 10


def compare(rows):
    rng = np.random.default_rng(0)
    image = rng.random((rows, WIDTH)) < np.linspace(0.02, 0.9, rows)[:, None]
    starts = np.arange(0, rows - HEIGHT, 1 / STEP_M).astype(int)
    stops = starts + HEIGHT
    windows = [image[start:stop].astype(np.uint8) for start, stop in zip(starts, stops, strict=True)]
    shared = {"max_size": 32, "max_scales": 5, "with_progress": False}
    jobs = {
        "dimension": (
            lambda: box_dimension(image, starts, stops, SIZES),
            lambda: [each["fd"] for each in CFAImageFD.get_batch_bc(windows, corp_type=1, **shared)],
        ),
        "lacunarity": (
            lambda: lacunarity(image, starts, stops, SIZES, wrap=False),
            lambda: [each["lacunarity"] for each in CFAImageLAC.get_batch_lacunarity(windows, **shared)],
        ),
    }
    for name, (ours, peer) in jobs.items():
        np.testing.assert_allclose(ours(), peer(), rtol=1e-9)
        ours_ms, peer_ms = (1e3 * min(timeit.repeat(job, number=1, repeat=5)) / len(starts) for job in (ours, peer))
        print(
            f"{name:10} {len(starts):6} windows: {ours_ms:.4f} ms each against {peer_ms:.4f} ms, the same values, "
            f"{peer_ms / ours_ms:.1f} times faster (target {TARGET})"
        )


if __name__ == "__main__":
    for rows in (5_000, 50_000):
        compare(rows)
