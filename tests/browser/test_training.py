import subprocess
import time

from playwright.sync_api import expect


def until(found):
    for _ in range(3000):
        if result := found():
            return result
        time.sleep(0.1)
    raise TimeoutError


def processes(*selection):
    """The ids of those that are still running."""
    return subprocess.run(["pgrep", *map(str, selection)], capture_output=True, text=True).stdout.split()


def start(page, server, method):
    page.goto(server.url("cross_case"))
    page.get_by_role("button", name="Train", exact=False).first.click()
    page.get_by_role("radiogroup", name="Method").get_by_text(method, exact=True).click()
    page.get_by_role("button", name="Start training").click()
    expect(page.get_by_text(f"Training the {method} method")).to_be_visible()


def test_training_outlives_its_tab_and_anyone_can_cancel_it(demo, server, tab):
    start(first := tab(), server, "paper")
    first.context.close()

    colleague = tab("Colleague")
    colleague.goto(server.url("cross_case"))
    (trainer,) = processes("-P", server.process.pid, "-f", "cemcore train")
    until(lambda: processes("-P", trainer, "-f", "LokyProcess"))
    expect(colleague.get_by_role("progressbar")).not_to_have_attribute("aria-valuenow", "0")
    workers = processes("-P", trainer)
    colleague.get_by_role("button", name="Cancel").click()
    until(lambda: not {trainer, *workers} & set(processes("--runstates", "R,S,D")))
    expect(colleague.get_by_text("Training the paper method")).to_be_hidden()
    assert len(demo.runs()) == 1

    start(colleague, server, "default")
    colleague.context.close()
    until(lambda: len(demo.runs()) == 2)
