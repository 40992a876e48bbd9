import json
import re
from dataclasses import replace

import docx
import pypdfium2
import pytest
import typst
from PIL import Image

from cemcore import InputError
from cemcore.domain.cases import Finding, SourceFile
from cemcore.domain.intervals import Interval
from cemcore.domain.labels import Label
from cemcore.domain.reports import Scope
from cemcore.domain.scales import FIVE
from cemcore.domain.zones import Zone
from cemcore.exports import document
from cemcore.exports.document import Block, Document
from cemcore.exports.front_page import log_date
from cemcore.exports.sheets import plan
from tests.diagnosing import diagnosed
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
    first, *rest = text = pages(workspace.report_bytes(case, "pdf"))
    assert re.search(
        r"Top of cement: 1,04\d m.*Open.*Fails the rule.*Seal.*Meets the rule Reported good: agrees", first
    )
    assert all(words in first for words in ("Objective", "Is the scale checked? Yes", "Checked by"))
    order = ("The well", "Interpretation", "Formation arrivals", "1:200: Z1 Open", "1:200: Z2 Seal", "Calibration")
    back = " ".join(rest)
    assert re.search(".*".join([*order, "Free-pipe amplitude .* Measured on the log"]), back)
    assert all(words in back for words in ("sonic 10 m Åse Within 1,050–1,060 m", MARKUP, "Turned over"))
    assert "ab" * 32 in back.replace(" ", "")
    assert "SIMULATED" not in first
    assert min(len(page.split()) for page in text) > 60


def test_the_report_of_a_real_log_in_feet_could_be_sent(workspace, logs):
    case = workspace.import_log(logs / "kansas" / "1044782882.las").case
    workspace.confirm_calibration(case, author="Ada")
    text = pages(workspace.report_bytes(case, "pdf", full=True, depth_scale=2400))
    for expected in (
        "John O Farmer",
        "15 197 20294",
        "KB 1317 ft",
        "Log date 15 Nov 2011",
        "30 m continuous",
        "Assumed",
    ):
        assert expected in text[0]
    assert re.search(r"rock Not assessed.*Calibration record Confirmed By Ada", " ".join(text))
    assert not re.search(r"(?i)98\.4 ft \w|\benter |held-out|counts as|nobody|the model", " ".join(text))


def test_the_sheets_of_a_long_log_cross_each_barrier_and_the_top_of_cement():
    diagnosis = diagnosed(Well((0, 0, *[1] * 20), CURVES).case(), [Zone(1300, 1360, "Cap"), Zone(1500, 1880, "Long")])
    depth_scale, sheets = plan(diagnosis, Scope())
    for decides in (Interval(1300, 1360), Interval(1070, 1090), Interval(1660, 1720)):
        assert sum(each.overlap_m(decides) for each in sheets) == pytest.approx(decides.length_m)
    assert (depth_scale, len(sheets), len(plan(diagnosis, Scope(full=True))[1])) == (200, 6, 21)


def test_a_depth_range_cuts_the_log_and_the_tables_but_no_verdict(workspace, case):
    text = pages(workspace.report_bytes(case, "pdf", top_m=1150, bottom_m=1170, full=True))
    assert re.search(r"Reported on 1,150–1,170 m.*Outside .*: Z1 Open, fails the rule.*Seal.*Meets the rule", text[0])
    sheet, table = re.search("Sheet 1 of 1(.*)Every interval(.*)Calibration", " ".join(text)).groups()
    listed, drawn = re.findall(r"1,\d{3}\.\d", table), re.findall(r"1,\d{3}", sheet)
    assert (min(listed), max(listed), min(drawn), max(drawn)) == ("1,150.0", "1,170.0", "1,150", "1,170")
    assert MARKUP not in " ".join(text)


def test_another_pass_is_laid_over_this_one(workspace):
    main = Well(roles=CURVES).case()
    louder = [replace(x, values=x.values + 2 * (x.role == "amplitude")) for x in main.channels]
    for each in (main, replace(main, name="Again", channels=tuple(louder))):
        workspace.add_case(each)
    html = workspace.report_bytes("Test", "html").decode()
    assert re.search(r"(?s)Repeat section.*Again, over 1,000.*CBL amplitude.*>2\.0 mV<", html)


def test_word_gets_the_text_the_tables_and_the_logo(workspace, case, cemcore, tmp_path):
    Image.new("RGB", (40, 20), "red").save(tmp_path / "logo.jpg")
    cemcore("set-logo", tmp_path / "logo.jpg")
    workspace.conclude(case, f"First\x1a{MARKUP}", None, "Ada")
    cemcore("report", case, "--out", tmp_path / "report.docx")
    word = docx.Document(tmp_path / "report.docx")
    assert MARKUP in " ".join(each.text for each in word.paragraphs)
    assert ["Is it good enough?", "■ No"] in [[x.text for x in row.cells[:2]] for t in word.tables for row in t.rows]
    assert len(word.inline_shapes) == 1
    assert b'alt="Logo"' in workspace.report_bytes(case, "html")
    (tmp_path / "logo.png").write_text("no picture")
    with pytest.raises(InputError, match="cannot be read as a PNG"):
        workspace.set_logo(tmp_path / "logo.png")


def test_the_log_sheet_is_one_page_to_scale(workspace, case, cemcore, tmp_path):
    cemcore("report", case, "--log-sheet", "--out", tmp_path / "log.pdf")
    (page,) = pypdfium2.PdfDocument(tmp_path / "log.pdf")
    assert millimetres_between(page, "1,010", "1,190") == pytest.approx(180_000 / 200, abs=0.3)
    with pytest.raises(InputError, match="Choose 42 or more"):
        workspace.report_bytes(case, "pdf", 20, log_sheet=True)


@pytest.mark.parametrize(
    ("written", "shown"),
    [("Wed Feb 11 13-14-57 2015", "11 Feb 2015"), ("2015-02-03", "03 Feb 2015"), *[(x, x) for x in ("3/2/15", "2015")]],
)
def test_a_date_is_a_date_unless_that_would_be_a_guess(written, shown):
    assert log_date(written) == shown


def test_a_finding_is_printed_without_its_advice(workspace):
    finding = Finding("VDL", "Its sample interval is not stated", "Left unknown", "Enter it if you know it")
    workspace.add_case(replace(Well(beds=(0, 1), roles=CURVES).case(), name="Noted", findings=(finding,)))
    report = workspace.report_bytes("Noted", "html").decode()
    assert workspace.header("Noted").findings == (finding,)
    assert ("Left unknown" in report, "size is not stated" in report, "Enter " in report) == (True, True, False)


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


def millimetres_between(page, *depths):
    text = page.get_textpage()
    upper, lower = (text.get_charbox(text.search(depth).get_next()[0])[1] for depth in depths)
    return (upper - lower) * 25.4 / 72


def test_the_sheets_are_to_scale(workspace, case):
    pdf = workspace.report_bytes(case, "pdf")
    page = pypdfium2.PdfDocument(pdf)[next(at for at, text in enumerate(pages(pdf)) if "Sheet 1 of" in text)]
    assert millimetres_between(page, "1,010", "1,025") == pytest.approx(15_000 / 200, abs=0.3)


@pytest.fixture
def no_fonts(monkeypatch):
    monkeypatch.setattr(document, "_fonts", lambda: typst.Fonts(include_system_fonts=False))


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


@pytest.mark.slow
def test_a_trained_simulated_report_is_marked_on_every_page_and_names_no_other_well(demo):
    text = pages(demo.report_bytes("Simulated A", "pdf"))
    held_out = demo.scores().filter(kind="held_out", source="sonic")
    assert all("SIMULATED DATA" in page for page in text)
    assert f"On {held_out['n'].sum():,} m of wells that it had not learned from" in " ".join(text)
    assert "Simulated B" not in " ".join(text)


def test_a_report_that_cannot_be_made_writes_nothing(workspace, case, tmp_path):
    with pytest.raises(InputError, match=r"pdf or .html or .docx"):
        workspace.report(case, tmp_path / "report.doc")
    with pytest.raises(InputError, match="200 pages"):
        workspace.report(case, tmp_path / "report.pdf", depth_scale=2, full=True)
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


def test_importing_a_file_again_adds_the_identity_that_the_case_lacked(workspace):
    logs = Well().case()
    workspace.add_case(logs)
    assert workspace.add_case(replace(logs, identity={"FLD": "Volve"})).outcome == "extended"
    assert workspace.add_case(replace(logs, identity={"FLD": "Other"})).outcome == "unchanged"
    assert workspace.header("Test").identity == {"FLD": "Volve"}
