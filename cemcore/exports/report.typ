// Draws a `Document` of document.py.
#let report = json(bytes(sys.inputs.document))
#let (ink, faint, accent, hairline) = (rgb("#1f2933"), rgb("#5b6672"), rgb("#0b7285"), 0.4pt + rgb("#d5d9de"))
#let tint = rgb("#eef2f5")

#set document(title: report.title + ": " + report.subject)
#set text(font: json(bytes(sys.inputs.fonts)), size: 9pt, fill: ink, hyphenate: false)
#set par(leading: 0.55em, spacing: 1em)
#set page(
  width: 210mm,
  height: if report.is_continuous { auto } else { 297mm },
  margin: (x: 15mm, top: 16mm, bottom: 14mm),
  header: text(7.5pt, faint, grid(
    columns: (1fr, auto),
    gutter: 4mm,
    context if here().page() > 1 [#report.title: #report.subject],
    text(rgb("#b45309"), weight: "bold", report.stamp),
  )),
  footer: text(7.5pt, faint)[#report.footer #h(1fr) #context counter(page).display("1 / 1", both: true)],
)
#show heading: set text(11.5pt, accent, weight: "semibold")
#show heading: set block(above: 6mm, below: 2.8mm)
// Old headers hold control characters, which no font has.
#show regex("[\\p{Cc}\\p{Co}--\\n]"): " "
// A hash or a name with no spaces must wrap in its column.
#show regex("[^\\s]{33,}"): word => word.text.clusters().map(box).join()
// A number or a range stays on one line with its unit.
#show regex("[0-9][0-9,.–]* (m|ft|mV|MRayl)\\b"): box

#let cell(it) = {
  if it.colour != "" { box(width: 0.75em, height: 0.75em, fill: rgb(it.colour)) + h(0.4em) }
  if it.strong { text(weight: "semibold", it.text) } else { it.text }
  if it.note != "" { linebreak() + text(0.88em, faint, it.note) }
}

#let rows(part) = {
  let is_form = part.columns.all(column => column.title == "")
  set text(8pt)
  table(
    columns: part.columns.map(column => column.width * 1fr),
    align: part.columns.map(column => if column.number { right } else { left }),
    inset: (x, y) => (x: 1.5mm, y: if part.is_signed and y > 0 { 3.6mm } else { 1.3mm }),
    stroke: if is_form or part.is_signed { hairline } else { (bottom: hairline, rest: none) },
    fill: (x, y) => if (is_form and calc.even(x)) or (not is_form and y == 0) { tint },
    ..if not is_form { (table.header(..part.columns.map(column => text(weight: "semibold", column.title))),) },
    ..part.rows.flatten().map(it => table.cell(breakable: it.text.len() > 1000, cell(it))),
  )
}

#let logo = (
  "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 50 16'><image width='50' height='16' "
    + "preserveAspectRatio='xMaxYMid' href='data:image/png;base64," + report.logo + "'/></svg>"
)
#grid(
  columns: (1fr, 50mm),
  gutter: 4mm,
  inset: (bottom: 3mm),
  text(11pt, accent, weight: "semibold", report.title)
    + block(above: 3mm, text(19pt, weight: "semibold", report.subject)),
  if report.logo != "" { image(bytes(logo), format: "svg", width: 50mm) },
  grid.hline(stroke: 1pt + accent),
)
#for part in report.blocks.filter(part => part.is_signed) { place(bottom, float: true, rows(part)) }

// Nothing forces a new page. Short tables and the last one are kept whole, so that no page holds only a line.
#for part in report.blocks.filter(part => not part.is_signed) {
  if part.heading != "" { heading(part.heading) }
  if part.text != "" {
    block(sticky: part.rows != () or part.svgs != (), part.text.split("\n").map(par).join())
  }
  for warning in part.warnings {
    block(width: 100%, spacing: 2mm, inset: 2.2mm, fill: rgb("#fff4e0"), stroke: (left: 2pt + rgb("#d97706")), warning)
  }
  if part.svgs != () {
    block(breakable: false, stack(..part.svgs.map(svg => image(bytes(svg), format: "svg", width: 180mm))))
  }
  if part.rows != () {
    let lines = part.rows.map(row => 1 + calc.max(..row.map(it => it.text.len() + it.note.len())) / 40).sum()
    block(breakable: lines > if part == report.blocks.last() { 55 } else { 16 }, rows(part))
  }
  if part.note != "" { block(above: 2.5mm, text(7.8pt, faint, part.note)) }
}
