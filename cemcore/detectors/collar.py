"""Collars, which disturb both measurements for under a metre or two."""

import numpy as np

from cemcore.detectors.detector import MOST_CONFIDENCE, USUAL_CONFIDENCE, Found, Logs
from cemcore.domain.cases import MEASURED_BY
from cemcore.domain.causes import Detection
from cemcore.signals.depth import SHORTEST_JOINT_M, distance_m
from cemcore.signals.sonic import COLLAR_M
from cemcore.signals.ultrasonic import COLLAR_REACH_M

_ON_BOTH = COLLAR_M, MOST_CONFIDENCE, "A joint's length from the next, on the sonic log and as a ring on the map."
_ON_SONIC = COLLAR_M, USUAL_CONFIDENCE, "A brief disturbance of the sonic log, a joint's length from the next."
_ON_MAP = COLLAR_REACH_M, USUAL_CONFIDENCE, "A ring of noise on the map, a joint's length from the next."


def detect(logs: Logs) -> Found:
    """Give one detection for each collar, whichever sources saw it."""
    sonic, ultrasonic = (logs.collars_m.get(source, np.empty(0)) for source in MEASURED_BY)
    same_m = SHORTEST_JOINT_M / 2
    found = [
        _collar(depth, *(_ON_BOTH if on_map else _ON_SONIC))
        for depth, on_map in zip(sonic, distance_m(sonic, ultrasonic) < same_m, strict=True)
    ]
    found += [_collar(depth, *_ON_MAP) for depth in ultrasonic[distance_m(ultrasonic, sonic) >= same_m]]
    return Found(found)


def _collar(depth_m: float, reach_m: float, confidence: float, evidence: str) -> Detection:
    return Detection(
        round(float(depth_m - reach_m), 3), round(float(depth_m + reach_m), 3), "collar", confidence, evidence
    )
