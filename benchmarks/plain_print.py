"""What one would write without cemcore: OCR down the whole depth column, and a loop that traces a curve and a map.

    python -m benchmarks.plain_print ../shared/logs/prints/usit-75dpi.tif

It is told where everything is on that one print. benchmarks/prints.py times it.
"""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image

DEPTH_COLUMNS, GAMMA_COLUMNS, MAP_COLUMNS, LOG_ROWS = (0, 56), (57, 196), (267, 335), (3573, 19223)
LEGEND_COLUMN, LEGEND_ROWS, SWATCHES = 284, (3374, 3524), 18
SLICE_ROWS, ZOOM = 600, 3


def labels(image):
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    from rapidocr import RapidOCR

    models = Path(find_spec("rapidocr").origin).parent / "models"
    paths = {f"{step}.model_path": str(models / f"PP-OCRv6_{step.lower()}_small.onnx") for step in ("Det", "Rec")}
    read = RapidOCR(params={**paths, "Global.use_cls": False, "Global.log_level": "error", "Det.limit_type": "max"})
    for top in range(0, image.height, SLICE_ROWS):
        strip = image.crop((DEPTH_COLUMNS[0], top, DEPTH_COLUMNS[1], top + SLICE_ROWS))
        found = read(np.asarray(strip.resize((strip.width * ZOOM, strip.height * ZOOM))))
        for box, text in zip(found.boxes, found.txts, strict=True) if getattr(found, "txts", None) else ():
            if text.isdigit():
                yield top + box[:, 1].mean() / ZOOM, int(text)


def main(path):
    image = Image.open(path).convert("RGB")
    rows, depths = np.array([each for each in labels(image) if LOG_ROWS[0] < each[0] < LOG_ROWS[1]]).T
    step = np.median(np.diff(depths) / np.diff(rows))
    pixels = np.asarray(image).astype(int)
    swatches = np.linspace(*LEGEND_ROWS, 2 * SWATCHES + 1)[1::2].astype(int)
    legend, gamma, impedance = pixels[swatches, LEGEND_COLUMN], [], []
    for row in pixels[slice(*LOG_ROWS)]:
        green = [x for x in range(*GAMMA_COLUMNS) if row[x, 1] - row[x, 0] > 100]
        gamma.append(np.mean(green) if green else np.nan)
        impedance.append(np.abs(row[slice(*MAP_COLUMNS), None] - legend).sum(axis=2).argmin(axis=1) / 2)
    print(f"{len(rows)} labels, {1 / step:.3f} rows a foot, {len(gamma)} rows traced")


if __name__ == "__main__":
    main(sys.argv[1])
