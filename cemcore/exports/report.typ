// Draws a `Document` of document.py.
#let report = json(bytes(sys.inputs.document))
#let (ink, faint, accent, hairline) = (rgb("#1f2933"), rgb("#5b6672"), rgb("#0b7285"), 0.4pt + rgb("#d5d9de"))

#set document(title: report.title + ": " + report.subject)
#set text(font: json(bytes(sys.inputs.fonts)), size: 9pt, fill: ink, hyphenate: false)
#set par(leading: 0.55em)
#set page(
  paper: "a4",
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
#show heading: set block(above: 5.5mm, below: 2.8mm)
// Old headers hold control characters, which no font has.
#show regex("[\\p{Cc}\\p{Co}--\\n]"): " "
// A hash or a name with no spaces must wrap in its column.
#show regex("[^\\s]{33,}"): word => word.text.clusters().map(box).join()
// A number stays on one line with its unit.
#show regex("[0-9][0-9,.]* (m|ft)\\b"): box

#let cell(it) = {
  if it.colour != "" { box(width: 0.75em, height: 0.75em, fill: rgb(it.colour)) + h(0.4em) }
  if it.strong { text(weight: "semibold", it.text) } else { it.text }
  if it.note != "" { linebreak() + text(0.88em, faint, it.note) }
}

#text(11pt, accent, weight: "semibold", report.title)
#block(above: 3mm, below: 4mm, text(19pt, weight: "semibold", report.subject))
#line(length: 100%, stroke: 1pt + accent)

#for part in report.blocks {
  if part.new_page { pagebreak(weak: true) }
  if part.heading != "" { heading(part.heading) }
  if part.text != "" { block(sticky: part.rows != () or part.svgs != () or part.signatures != (), below: 2.8mm, part.text) }
  for warning in part.warnings {
    block(width: 100%, spacing: 2mm, inset: 2.2mm, fill: rgb("#fff4e0"), stroke: (left: 2pt + rgb("#d97706")), warning)
  }
  if part.facts != () {
    grid(
      columns: (23mm, 1fr, 23mm, 1fr),
      column-gutter: 3mm,
      row-gutter: 2.6mm,
      ..part.facts.map(((name, value)) => (text(faint, name), cell(value))).flatten(),
    )
  }
  if part.rows != () {
    set text(8pt)
    table(
      columns: part.columns.map(column => column.width * 1fr),
      align: part.columns.map(column => if column.number { right } else { left }),
      inset: (x: 1.5mm, y: 1.3mm),
      stroke: (bottom: hairline, rest: none),
      fill: (_, y) => if y == 0 { rgb("#eef2f5") },
      table.header(..part.columns.map(column => text(weight: "semibold", column.title))),
      ..part.rows.flatten().map(it => table.cell(breakable: it.text.len() > 1000, cell(it))),
    )
  }
  for svg in part.svgs { block(spacing: 0mm, image(bytes(svg), format: "svg", width: 180mm)) }
  if part.note != "" { block(above: 2.5mm, sticky: part.signatures != (), text(7.8pt, faint, part.note)) }
  if part.signatures != () {
    block(breakable: false, above: 3mm, grid(
      columns: (23mm, 1fr, 1fr, 28mm),
      column-gutter: 4mm,
      row-gutter: 9mm,
      inset: (top: 1.3mm),
      grid.cell(colspan: 4)[],
      ..part.signatures.map(role => (
        text(faint, role),
        ..("Name", "Signature", "Date").map(word => grid.cell(stroke: (top: 0.5pt + faint), text(7pt, faint, word))),
      )).flatten(),
    ))
  }
}
