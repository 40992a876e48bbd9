"""The examples in the manual run."""

import pkgutil
import re
import shlex
from dataclasses import replace

import duckdb
import pytest

from cemcore.cli import main
from cemcore.readers import LogOptions
from cemcore.simulate import random_plan, simulate_well
from tests.dashboard import ROOT
from tests.dlis_files import write_dlis

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# These serve until stopped, or need other machines. The browser and cluster tests run them.
NOT_RUN = re.compile(r"cemcore app|--scheduler|/backups/")
ON_FIELD_LOGS = ("curve-fit.md", "log-quality.md")


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)
    return [code for language, code in found if language in languages]


def commands(page):
    lines = [line for code in blocks(page, "", "sh") for line in code.splitlines()]
    return [
        shlex.split(line, comments=True)[1:]
        for line in lines
        if line.startswith("cemcore ") and not NOT_RUN.search(line)
    ]


def write_the_files_named(workspace, folder):
    well = simulate_well(random_plan(5, name="F-9", top_m=2300, rows=1500, step_m=0.15))
    for name, roles in (("main", ("amplitude", "waveform")), ("usit", ("impedance",))):
        part = replace(well.case, channels=tuple(each for each in well.case.channels if each.role in roles))
        write_dlis(part, folder / f"{name}.dlis")
    (folder / "bond.csv").write_text("Depth,A3\n" + "".join(f"{1000 + n},50\n" for n in range(100)))
    rows = "".join(f"{1000 + n};50;2,5\n" for n in range(100))
    (folder / "pozo.csv").write_text(f"Profundidad (m);CBL;ECCE\n{rows}")
    (folder / "zones.csv").write_text("Name,Top (m),Bottom (m)\nSeal,2400,2450\n")
    (folder / "grades.csv").write_text("Well,Top (m),Bottom (m),Class\nF-9,2400,2450,Moderate\n")
    workspace.import_log(folder / "main.dlis")
    workspace.add_labels("F-9", [each for each in well.labels if each.source == "sonic"])


@pytest.mark.slow
@pytest.mark.parametrize("page", [p for p in PAGES if commands(p) or blocks(p, "python")], ids=lambda page: page.name)
def test_the_commands_and_the_python_run(page, workspace, cemcore, tmp_path, monkeypatch, request):
    monkeypatch.chdir(tmp_path)
    if page.name in ON_FIELD_LOGS:
        folder = request.getfixturevalue("logs") / "openhole"
        workspace.import_log(folder / "31_2-9.las")
        workspace.import_log(folder / "15_9-19.csv")
        workspace.import_log(folder / "15_9-19A-CORE.csv", LogOptions(case="Core", depth_unit="m"))
    elif "F-9" in page.read_text(encoding="utf-8"):
        write_the_files_named(workspace, tmp_path)
    for command in commands(page):
        assert cemcore(*command).stdout
    for code in blocks(page, "python"):
        exec(code, {"workspace": workspace})


def test_the_queries_run_and_every_table_is_described(demo):
    page = ROOT / "docs" / "tables.md"
    with duckdb.connect(demo.path, read_only=True) as db:
        assert all(db.sql(query).fetchall() for query in blocks(page, "sql"))
        tables = db.sql("SELECT table_name FROM information_schema.tables WHERE table_schema = 'main'").fetchall()
    assert [name for (name,) in tables if f"`{name}`" not in page.read_text(encoding="utf-8")] == []


def test_the_constants_that_are_named_exist():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    named = set(re.findall(r"`((?:[a-z_]+\.){2,}[A-Z][A-Z_]+)`", text))
    assert named
    for name in named:
        pkgutil.resolve_name(f"cemcore.{name}")


def links(page):
    """Return the file and the anchor of each link that stays within the project."""
    targets = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    return [(page.parent / name if name else page, anchor) for name, anchor in targets]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    assert [file for file, _ in links(page) if not file.exists()] == []
    assert [(file.name, anchor) for file, anchor in links(page) if anchor and anchor not in anchors(file)] == []


def test_the_readme_leads_to_every_page():
    readme, *pages = PAGES
    assert set(pages) <= {file for file, _ in links(readme)}


def test_every_command_is_in_the_table_of_commands():
    page = (ROOT / "docs" / "cli-and-python.md").read_text(encoding="utf-8")
    rows = page.partition("| Commands | For |")[2].partition("\n\n")[0].strip().splitlines()
    assert {name for row in rows for name in re.findall(r"`([\w-]+)`", row.split("|")[1])} == set(main.commands)
