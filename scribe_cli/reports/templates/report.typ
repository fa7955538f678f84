#import "parts.typ": breakable, figure-of, typeset
#let report = json("data.json")
#set document(title: report.title, keywords: "Printed by scribe")
#set page(paper: report.paper, margin: (x: 22mm, y: 20mm), numbering: "1")
#show: typeset
#show heading: set text(size: 12pt, weight: "regular")
#show heading: it => block(above: 15pt, below: 8pt, sticky: true, smallcaps(it.body))

// Lines that are pasted must not wrap, so the type shrinks until the longest fits.
#let command(lines) = layout(room => {
  let longest = calc.max(..lines.map(line => line.clusters().len()))
  set text(calc.min(8pt, room.width / longest / 0.61), font: "DejaVu Sans Mono", ligatures: false)
  stack(spacing: 4pt, ..lines.map(line => box(width: 200%, line)))
})

#let ruled(rows, header) = {
  set text(size: 9pt)
  table(
    columns: rows.at(0).len(),
    align: left + if header { horizon } else { top },
    inset: (x: 5pt, y: 2.8pt),
    stroke: none,
    table.hline(stroke: 0.6pt),
    ..if header { (table.header(..rows.at(0).map(it => emph(breakable(it))), table.hline(stroke: 0.3pt)),) },
    ..rows.slice(int(header)).flatten().map(it => table.cell(breakable: false, breakable(it))),
    table.hline(stroke: 0.6pt),
  )
}

#text(size: 18pt, report.title)

#for part in report.blocks {
  if part.type == "heading" { heading(part.text) }
  else if part.type == "lead" { block(stroke: (left: 2pt), inset: (left: 9pt, y: 3pt), text(12.5pt, breakable(part.text))) }
  else if part.type == "text" { block(sticky: part.text.ends-with(":"), breakable(part.text)) }
  else if part.type == "note" { block(sticky: part.text.ends-with(":"), text(8.5pt, part.text)) }
  else if part.type == "command" { block(breakable: false, command(part.lines)) }
  else if part.type == "points" { list(spacing: 7pt, ..part.points.map(breakable)) }
  else if part.type == "table" { block(breakable: part.rows.len() > 12, ruled(part.rows, part.header)) }
  else {
    // Lines name their own pages, so a plate of them may run over. Letters need the headings above them.
    let may-run-over = "plate" in part and part.plate.rows.all(row => row.kind == "lines")
    block(breakable: may-run-over, above: 12pt, below: 14pt, figure-of(part, part.text, 215mm))
  }
}
