"""How much a `paper` study that one visitor started slows another visitor's page changes.

python -m benchmarks.training_load [ROUNDS]
"""

import statistics
import sys
import time
from itertools import cycle, islice, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from cemcore import Workspace
from tests.dashboard import Server, chromium, page_link, visitor

PAGES = ("Causes", "Inspector", "Overview")


def page_changes_s(page):
    for title in cycle(PAGES):
        link, start = page_link(page, title), time.perf_counter()
        link.click()
        page.wait_for_function(
            """title => document.querySelector('h1')?.textContent === title
                && document.querySelector('[data-test-script-state=notRunning]')""",
            arg=title,
        )
        yield time.perf_counter() - start


def main(rounds=5):
    with TemporaryDirectory() as folder:
        Workspace(Path(folder) / "demo.duckdb").build_demo()
        with Server(folder) as server, chromium() as browser:
            reader, trainer = visitor(browser), visitor(browser)
            reader.goto(server.url())
            trainer.goto(server.url("cross_case"))
            changes_s = page_changes_s(reader)
            alone_s = list(islice(changes_s, len(PAGES), (1 + rounds) * len(PAGES)))

            trainer.get_by_role("button", name="Train").first.click()
            trainer.get_by_role("radiogroup", name="Method").get_by_text("paper", exact=True).click()
            trainer.get_by_role("button", name="Start training").click()
            (progress := trainer.get_by_text("Training the paper method")).wait_for()
            beside_s = list(takewhile(lambda _: progress.is_visible(), islice(changes_s, rounds * len(PAGES))))
            if progress.is_visible():
                trainer.get_by_role("button", name="Cancel").click()
                progress.wait_for(state="hidden")
    for name, pick in (("Median", statistics.median), ("Slowest", max)):
        alone, beside = pick(alone_s), pick(beside_s)
        print(f"{name} page change: {alone:.2f} s alone, {beside:.2f} s beside training, {beside / alone:.2f} times")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
