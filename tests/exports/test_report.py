import json
import re
from dataclasses import replace
from functools import partial

import pypdfium2
import pytest
import typst

from cemcore import InputError
from cemcore.domain.cases import Finding, SourceFile
from cemcore.domain.intervals import Interval
from cemcore.domain.labels import Label
from cemcore.domain.reports import Scope
from cemcore.domain.scales import FIVE
from cemcore.domain.zones import Zone
from cemcore.exports import document
from cemcore.exports.document import Block, Document
from cemcore.exports.sheets import plan
from tests.synthetic import CURVES, Well

NAMES = ("Ærø Łódź Đà Nẵng", "Скважина", "Γεώτρηση")
MARKUP = '#panic("x") $a$ *b* <script>alert(1)</script> {{7*7}}'


@pytest.fixture
def case(workspace):
    logs = Well(roles=(*CURVES, "waveform", "impedance")).case()
    finding, file = Finding("Depths", "Logged upward", "Turned over"), SourceFile("main.las", "ab" * 32)
    workspace.add_case(replace(logs, findings=(finding,), files=(file,)))
    workspace.change_zones("Test", [Zone(1000, 1040, "Open"), Zone(1161, 1199, "Seal", "Cap rock", "High", "good")])
    workspace.add_labels("Test", [Label(1050, 1060, "sonic", 2, "Åse", blind=True)])
    workspace.add_tag("Test", 1100, 1110, "channel", MARKUP, "Bo")
    return "Test"


def test_a_report_of_an_earlier_diagnosis_counts_the_tags_that_it_lists(workspace, case):
    earlier = workspace.diagnose(case)
    assert earlier.verdicts[1].verdict == "meets_rule"
    workspace.add_tag(case, 1161, 1199, "channel", "Seen later")
    first, *rest = pages(workspace.report_bytes(earlier, "pdf"))
    assert re.search(r"Seal.*Fails the rule", first)
    assert "Seen later" in " ".join(rest)


def pages(pdf):
    return [" ".join(page.get_textpage().get_text_range().split()) for page in pypdfium2.PdfDocument(pdf)]


def test_the_pdf_holds_the_answer_and_all_that_it_rests_on(workspace, case):
    first, whole, sheet, *rest = pages(workspace.report_bytes(case, "pdf"))
    assert re.search(r"Top of cement 1,04\d m.*Open.*Fails the rule.*Seal.*Meets the rule Reported good: agrees", first)
    assert "The whole log" in whole
    assert "Sheet 1 of 2, at 1:500" in sheet
    back = " ".join(rest)
    for expected in ("Intervals", "Free-pipe amplitude", "Measured", "Åse Sonic 1,050–1,060 m", MARKUP, "Turned over"):
        assert expected in back
    assert "ab" * 32 in back.replace(" ", "")
    assert "SIMULATED" not in first


def test_the_short_report_of_a_long_real_log_draws_what_decides_and_the_full_one_all(workspace, logs):
    case = workspace.import_log(logs / "cement" / "29757-CBL.las").case
    workspace.change_zones(case, [Zone(2000, 2060, "Cap rock"), Zone(2900, 2990, "Reservoir")])
    diagnosis = workspace.diagnose(case)
    depth_scale, sheets = plan(diagnosis, Scope())
    top_m = diagnosis.top_of_cement.depth_m
    for decides in (*workspace.zones(case), Interval(top_m - 10, top_m + 10)):
        assert sum(each.overlap_m(decides) for each in sheets) == pytest.approx(decides.length_m)
    short = pages(workspace.report_bytes(case, "pdf"))
    assert (depth_scale, len(sheets), len(short) < 10) == (600, 3, True)
    assert f"The full report lists all {diagnosis.intervals.height} intervals" in " ".join(short)
    assert len(plan(diagnosis, Scope(full=True))[1]) == 26
    assert workspace.report_bytes(case, "html", 12_000, full=True).count(b"<tr>") > diagnosis.intervals.height


def test_a_depth_range_cuts_the_log_and_the_tables_but_no_verdict(workspace, case):
    first, sheet, *back = pages(workspace.report_bytes(case, "pdf", top_m=1150, bottom_m=1170))
    assert re.search(r"Reported on 1,150–1,170 m.*Outside .*: Z1 Open, fails the rule.*Seal.*Meets the rule", first)
    assert "Sheet 1 of 1" in sheet
    assert "Z2 Seal 1,161–1,199 m 38 m – – – –" in back[0]
    table = back[0].partition("Checks of the log")[0]
    listed, drawn = re.findall(r"1,\d{3}\.\d", table), re.findall(r"1,\d{3}", sheet)
    assert (min(listed), max(listed), min(drawn), max(drawn)) == ("1,150.0", "1,170.0", "1,150", "1,170")
    assert MARKUP not in " ".join(back)


def test_the_opinion_is_printed_as_typed_with_the_computed_answers_beside_it(workspace, case):
    workspace.conclude(case, f"First {MARKUP}\n= Second", f"Third {MARKUP}", MARKUP)
    workspace.overrule_top_of_cement(case, 1050, f"Survey {MARKUP}", "Bo")
    workspace.overrule_verdict(case, "Seal", "cannot_tell", "Off centre", "Åse")
    workspace.issue_report(case, "Bo", f"For {MARKUP}")
    text = " ".join(pages(workspace.fetch_report_bytes(case, "pdf")))
    for expected in (f"First {MARKUP} = Second", f"Third {MARKUP}", f"(computed: 1,040 m). Survey {MARKUP}"):
        assert expected in text
    assert re.search(r"revision 1.*Z2\* Seal.*Cannot tell Computed: meets the rule.*Overruled by Åse.*Off centre", text)
    assert b"<script" not in workspace.fetch_report_bytes(case, "html")


def test_the_sheets_are_to_scale(workspace, case):
    page = pypdfium2.PdfDocument(workspace.report_bytes(case, "pdf", depth_scale=200))[2].get_textpage()
    upper, lower = (page.get_charbox(page.search(depth).get_next()[0])[1] for depth in ("1,010", "1,030"))
    assert (upper - lower) * 25.4 / 72 == pytest.approx(20_000 / 200, abs=0.3)


@pytest.fixture
def no_fonts(monkeypatch):
    monkeypatch.setattr(typst, "compile", partial(typst.compile, ignore_system_fonts=True))
    monkeypatch.setattr(document, "find_spec", lambda name: None)


DRAWING = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20">'
    '<text y="10" font-family="Libertinus Serif">a大</text></svg>'
)


@pytest.mark.parametrize("block", [Block(text="Well 大"), Block(svgs=[DRAWING])])
def test_a_letter_with_no_font_is_named_and_not_printed_as_a_box(no_fonts, block):
    with pytest.raises(InputError, match=r"cannot show .*大.*no font"):
        document.as_pdf(Document("Report", "Well", "", "", [block]))


def test_control_characters_in_a_header_do_not_stop_the_pdf(no_fonts):
    remark = Block(text="Run\x00one\x1aof\ttwo\ue000\ufeff\ufffd\r\nruns ≥ 5 µs")
    assert "Run one of two" in pages(document.as_pdf(Document("Report", "Well", "", "", [remark])))[0]


def test_names_print_on_a_machine_with_no_fonts(workspace, case, no_fonts):
    workspace.change_zones(case, [Zone(1050, 1090, name) for name in (*NAMES, "بئر الشمال")])
    text = " ".join(pages(workspace.report_bytes(case, "pdf")))
    assert [name for name in NAMES if name not in text] == []
    assert set("بئرالشم") <= set(text)


def test_the_html_is_self_contained_and_keeps_text_as_text(workspace, case):
    workspace.save_scale(replace(FIVE, name="ours", classes=("<script>", "b", "c", "d", "e")))
    html = workspace.report_bytes(workspace.diagnose(case, scale="ours"), "html", full=True).decode()
    assert "<script" not in html
    assert "{{7*7}}" in html
    assert {link[:5] for link in re.findall(r'(?:href|src)="([^"]*)', html)} == {"data:"}
    assert all(f'fill="{colour}"' in html for colour in FIVE.colours)


def test_a_trained_simulated_report_is_marked_on_every_page_and_names_no_other_well(demo):
    text = pages(demo.report_bytes("Simulated A", "pdf"))
    held_out = demo.scores().filter(kind="held_out", test="Simulated A", source="sonic").row(0, named=True)
    assert all("SIMULATED DATA" in page for page in text)
    assert f"This well, held out Sonic {held_out['n']:,} {held_out['err']:.2f}" in " ".join(text)
    assert "Simulated B" not in " ".join(text)


def test_a_report_that_cannot_be_made_writes_nothing(workspace, case, tmp_path):
    with pytest.raises(InputError, match="pdf or"):
        workspace.report(case, tmp_path / "report.doc")
    with pytest.raises(InputError, match="200 pages"):
        workspace.report(case, tmp_path / "report.pdf", depth_scale=2)
    assert not list(tmp_path.glob("report.*"))


def test_the_commands_take_zones_without_storing_them(workspace, case, cemcore, tmp_path):
    (tmp_path / "zones.csv").write_text("name,top_m,bottom_m\nGiven,1165,1185")
    given = (case, "--zones", tmp_path / "zones.csv")
    (zone,) = json.loads(cemcore("diagnose", *given, "--json").stdout)["zones"]
    assert (zone["name"], zone["verdict"], zone["longest_m"], zone["cumulative_m"]) == ("Given", "fails_rule", 20, 20)
    assert "meets the rule" in cemcore("diagnose", *given, "--continuous-m", 15).stdout
    cemcore("report", *given, "--out", tmp_path / "report.pdf")
    assert "Given" in pages(tmp_path / "report.pdf")[0]
    assert [zone.name for zone in workspace.zones(case)] == ["Open", "Seal"]

    cemcore("import-zones", tmp_path / "zones.csv")
    cemcore("export", case, "--table", "tags", "--out", tmp_path / "tags.xlsx")
    assert "New tags: 0" in cemcore("import-tags", tmp_path / "tags.xlsx").stdout
    assert len(workspace.zones(case)) == 3


def test_a_real_log_keeps_its_identity_in_the_report_and_the_las(workspace, logs):
    case = workspace.import_log(logs / "cement" / "29757-CBL.las").case
    first = pages(workspace.report_bytes(case, "pdf", depth_scale=5000))[0]
    for expected in ("Operator Marathon Oil Company", "Field Reunion Bay", "Well ID 33-061-03367", "Assumed Full-bond"):
        assert expected in first
    assert re.search(rb"UWI *\. +33-061-03367 :", workspace.export_bytes(case, "las"))


def test_importing_a_file_again_adds_the_identity_that_the_case_lacked(workspace):
    logs = Well().case()
    workspace.add_case(logs)
    assert workspace.add_case(replace(logs, identity={"FLD": "Volve"})).outcome == "extended"
    assert workspace.add_case(replace(logs, identity={"FLD": "Other"})).outcome == "unchanged"
    assert workspace.header("Test").identity == {"FLD": "Volve"}
