"""Feeds the readers damaged files. Run: python -m benchmarks.fuzz [--seed N] [--trials N] [--keep FOLDER] [KIND ...]

Each trial changes a small sound file in one to three ways. Reading it must end within a CPU second, either in a plain
refusal or in a result that can be stored. A workbook must also never be read with other values than it had.
"""

import argparse
import random
import re
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import polars as pl

from cemcore import InputError
from cemcore.domain.cases import Case, CaseSummary
from cemcore.domain.causes import BUILT_IN_CAUSES
from cemcore.domain.scales import BUILT_IN_SCALES
from cemcore.readers import read_labels, read_log
from cemcore.readers.tables.tags import read_tags
from cemcore.readers.tables.zones import read_zones
from tests.readers.small_files import contents, las_text, lis_bytes, write_dlis

MOST_S = 1
NATIVE_SHARE = 0.05  # of the trials: each refusal of a binary file costs the start of a new child process
TOKENS = (
    *"\n\r\t ,;.:|\"'#~*-+[](){}/\\%\0\x1a\ufeff\u2028\xa0²٣",
    *("", "nan", "inf", "-inf", "1e999", "1e-999", "1e30", "-999.25", "0", "-0", "9" * 400, "1,000", "1/0", "9 5/8"),
    *(
        "~A",
        "~C",
        "~P",
        "~V",
        "~Log_Data[1]",
        "YES",
        "COMMA",
        "{A;0us}",
        "DEPT",
        "VDL[0]",
        "Well",
        "ft",
        ".1IN",
        "Total",
    ),
    *(
        " " * 20_000,
        "1 " * 5_000,
        "a" * 20_000,
        "9" * 20_000 + "x1",
        "(" * 5_000,
        "1," * 5_000,
        "0001-01-01",
        "9999-12-31T23:59-23:00",
    ),
)
CASES = [CaseSummary("F-9", "F-9", 100, 400)]
ROWS = [(100 + row / 2, 60 - row, 280.5 + row, 45) for row in range(12)]
HEADER = "CSIZ.IN 9 5/8 :\nCSID.IN 8.5 :\nCWEI.LB/F 47 :\nZTCM. 2.6 :\nDSIN.US 10 :\nDWCO. 3 :\nR1. Free: 51 mV :\n"
RANGE = "STRT.M 100 :\nSTOP.M 105.5 :\nWELL. F-9 :"
ARRAY = ("DEPT.M", *(f"VDL[{n}]. : {{A;{200 + 5 * n}us}}" for n in range(3)))
WRAPPED = "".join(f"{row[0]}\n{row[1]} {row[2]}\n{row[3]}\n" for row in ROWS)
FIXED = "".join("".join(f"{value:9.3f}" for value in row) + "\n" for row in ROWS)
TEXTS = {
    "las": las_text(FIXED, well=RANGE, parameters=HEADER),
    "wrapped.las": las_text(WRAPPED, version="VERS. 1.2 :\nWRAP. YES :", well=RANGE),
    "3.las": 2 * las_text(FIXED.replace("0 ", "0, "), ARRAY, "VERS. 3.0 :\nDLM. COMMA :", parameters=HEADER),
    "csv": "Well: F-9\nCSIZ,9 5/8,in\nDepth,CBL (mV),AMPS1,AMPS2,AMPS3,ECCE\nm,mV,,,,in\n"
    + "".join(f"{a},{b},{c},{d},1,.1\n" for a, b, c, d in ROWS),
    "comma.csv": "Well;MD (ft);200;205;210;TT\n" + "".join(f"F-9;1.{n:03},5;1,5;2,5;3;280 us\n" for n in range(12)),
    "labels.csv": "Well,Top (m),Base,Source,Class,Author\nF-9,150,177,CBL,5,A\n,178,187,CBL,2,A\n,188,250,US,Bad,B\n",
    "depths.labels.csv": "Depth;sonic_label;Unit\n" + "".join(f"{150 + n},5;{n % 5 + 1};m\n" for n in range(8)),
    "zones.csv": "Zone,From,To,Reported\nShale,290,370,yes\nSand,380 m,390 m,bad\n",
    "tags.csv": "Top,Bottom,Cause,Note,Time\n150,160,channel,a,2026-03-31 14:05\n170,171,Galaxy,,\n",
}
BINARIES = ("dlis", "lis", "xlsx", "parquet")


def sound_file(kind, folder):
    path = folder / f"sound.{kind}"
    frame = pl.DataFrame(ROWS, ["Depth (m)", "CBL (mV)", "TT (us)", "GR"], orient="row")
    if kind == "dlis":
        depth = ("TDEP", "m", frame["Depth (m)"])
        frames = [[depth, ("CBL", "mV", frame["CBL (mV)"].cast(float))], [depth, ("AIBK", "MRayl", np.ones((12, 4)))]]
        write_dlis(path, frames, parameters=[("CSIZ", 7.0, "in"), ("R1", "A remark", "")])
    elif kind == "lis":
        path.write_bytes(lis_bytes([("DEPT", ".1IN", 73), ("CBL", "MV", 73)], [(60 * n, n) for n in range(12)]))
    elif kind == "xlsx":
        frame.with_columns(Well=pl.lit("F-9")).write_excel(path)
    elif kind == "parquet":
        frame.write_parquet(path)
    else:
        path.write_text(TEXTS[kind], encoding="utf-8")
    return path


def change_text(text, rng):
    parts = re.split(rng.choice([r"(\n)", r"([\s,;:]+)", r"(\W)"]), text)
    at, other = rng.randrange(len(parts)), rng.randrange(len(parts))
    match rng.randrange(6):
        case 0:
            del parts[at : at + rng.choice([1, 2, 8, len(parts)])]
        case 1:
            parts[at], parts[other] = parts[other], parts[at]
        case 2:
            parts.insert(at, "".join(parts[other : other + 4]))
        case 3:
            parts.insert(at, rng.choice(TOKENS))
        case _:
            parts[at] = rng.choice(TOKENS)
    return "".join(parts)


def damaged(content, kind, rng):
    for _ in range(rng.randint(1, 3)):
        if kind in TEXTS:
            content = change_text(content.decode(), rng).encode()
        else:
            at = rng.randrange(len(content))
            content = content[:at] + rng.randbytes(1) + content[at + 1 :]
    return content


def read(path):
    if path.name.endswith("labels.csv"):
        return read_labels(path, BUILT_IN_SCALES[0], CASES)
    if path.name.endswith("zones.csv"):
        return read_zones(path, CASES)
    if path.name.endswith("tags.csv"):
        return read_tags(path, {cause.name: cause for cause in BUILT_IN_CAUSES}, CASES)
    return read_log(path)


def check(case):
    """Check what the store and the physics rely on."""
    assert len({channel.name for channel in case.channels}) == len(case.channels) > 0
    for channel in case.channels:
        assert (np.diff(channel.depth_m) > 0).all()
        assert not np.isinf(channel.values).any()
    repr(case.summary().extent), f"{case.name}{case.findings}{case.remarks}".encode()


def outcome(path, sound):
    """Return `read`, `refused`, or a description of the fault."""
    start = time.process_time()
    try:
        result = read(path)
        if isinstance(result, Case):
            check(result)
        if path.suffix == ".xlsx" and (result.well, contents(result)) != (sound.well, contents(sound)):
            return "changed values"
        ending = "read"
    except InputError:
        ending = "refused"
    except (Exception, pl.exceptions.PanicException) as error:
        ours = [frame for frame in traceback.extract_tb(error.__traceback__) if "site-packages" not in frame.filename]
        return f"{type(error).__name__} at {Path(ours[-1].filename).name}:{ours[-1].lineno}"
    return ending if time.process_time() - start < MOST_S else "slow"


def fuzz(kind, trials, seed, folder, keep):
    """Count the outcomes, and keep the first file of each fault."""
    sound_path, path, counts = sound_file(kind, folder), folder / f"damaged.{kind}", Counter()
    sound, content = read(sound_path), sound_path.read_bytes()
    for trial in range(trials):
        path.write_bytes(damaged(content, kind, random.Random(f"{seed}-{kind}-{trial}")))
        counts[ending := outcome(path, sound)] += 1
        if keep and ending not in ("read", "refused") and counts[ending] == 1:
            (keep / f"{re.sub(r'[ :]', '-', ending)}.{kind}").write_bytes(path.read_bytes())
    return counts


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=[*TEXTS, *BINARIES])
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--trials", type=int, default=1000, help="for each kind of text file")
    parser.add_argument("--keep", type=Path, help="a folder for one file of each fault")
    arguments = parser.parse_args()
    warnings.simplefilter("error", RuntimeWarning)  # it would be printed among a command's messages
    faults = 0
    with tempfile.TemporaryDirectory() as scratch:
        for name in arguments.kinds:
            count = arguments.trials if name in TEXTS else round(NATIVE_SHARE * arguments.trials)
            found = fuzz(name, count, arguments.seed, Path(scratch), arguments.keep)
            print(f"{name:18}", ", ".join(f"{ending} {times}" for ending, times in found.most_common()), flush=True)
            faults += found.total() - found["read"] - found["refused"]
    sys.exit(f"Faults: {faults}" if faults else 0)
