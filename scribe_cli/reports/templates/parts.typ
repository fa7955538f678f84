// What a report and a figure that is saved alone have in common. Every string in the data is set as text.

#let typeset(body) = {
  set text(font: ("Libertinus Serif", "DejaVu Sans"), size: 10pt, number-width: "tabular", hyphenate: false)
  body
}

// A long file name has no spaces to break at. Boxes give it places, and add no character to what is copied.
#let breakable(value) = {
  show regex("[!-~]{65,}|[!-/:-`g-~][!-~]{39,}"): it => it.text.clusters().chunks(8).map(part => box(part.join())).join()
  value
}

#let gutter = 4mm
#let gap = 1mm
#let least-letter-height = 3.8mm
#let least-room-for-a-source = 11mm

// `unit` is the letter height. The marks lie beneath the picture, and never on it.
#let specimen(it, unit, side) = {
  let width = it.width * unit
  let has-figures = it.marks.any(mark => mark.text != "")
  box(width: calc.max(width, least-room-for-a-source), baseline: 100%, {
    set text(6.5pt, dir: ltr)
    set par(leading: 2pt)
    set align(side)
    stack(
      spacing: 1.2pt,
      image(it.file, width: width),
      ..if it.marks.len() > 0 {
        (box(width: width, height: if has-figures { 8pt } else { 1.5pt }, for mark in it.marks {
          let length = (mark.to - mark.from) * width
          place(left + top, dx: mark.from * width + 0.4pt, line(length: calc.max(length - 0.8pt, 0.5pt), stroke: 1pt))
          place(left + top, dx: mark.from * width + length / 2 - 10pt, dy: 2pt, box(width: 20pt, align(center, mark.text)))
        }),)
      },
      pad(top: 0.8pt, it.source),
    )
  })
}

#let plate-row(row, width) = {
  let count = row.cells.len()
  let room = (width - gutter * (count - 1)) / count - 0.1mm
  let in-one-run = (room - gap * row.most) / row.longest
  let stacked = row.kind == "lines"
  let unit = calc.min(
    row.millimetres * 1mm,
    room / row.widest,
    if stacked or row.kind == "words" and row.most > 4 { room } else { calc.max(least-letter-height, in-one-run) },
  )
  block(breakable: false, above: 3pt, below: 0pt, width: 100%, stroke: (top: 0.3pt), inset: (top: 4pt, bottom: 1pt), {
    if row.heading != "" { block(below: 4pt, text(9pt, breakable(row.heading))) }
    grid(columns: (1fr,) * count, column-gutter: gutter, ..row.cells.map(cell => {
      let side = if cell.rtl { right } else { left }
      // One letter that would be left over for a second run is dropped. The last stays, since it may be an average.
      let across = calc.floor((room + gap) / (calc.max(row.widest * unit, least-room-for-a-source) + gap))
      let shown = cell.specimens
      if row.kind == "letters" and across > 1 and shown.len() == across + 1 { let _ = shown.remove(-2) }
      let pictures = shown.map(it => specimen(it, unit, if stacked { side } else { center }))
      set par(leading: 4pt, spacing: 4pt)
      if pictures.len() > 0 {
        block(width: 100%, below: 4pt, {
          set text(1pt, dir: if cell.rtl { rtl } else { ltr })
          align(side, pictures.join(if stacked { linebreak() } else { h(gap, weak: true) + sym.zws }))
        })
      }
      if cell.text != "" { align(side, text(8pt, breakable(cell.text))) }
    }))
  })
}

#let plate(it) = layout(room => {
  if it.headings.len() > 0 {
    block(sticky: true, below: 0pt, width: 100%, stroke: (top: 0.6pt), inset: (top: 4pt, bottom: 1pt), grid(
      columns: (1fr,) * it.headings.len(), column-gutter: gutter, ..it.headings.map(name => text(9pt, strong(breakable(name)))),
    ))
  }
  for row in it.rows { plate-row(row, room.width) }
  block(sticky: true, above: 3pt, line(length: 100%, stroke: 0.6pt))
})

// A picture is made narrower if it would be higher than `tallest`.
#let figure-of(part, caption, tallest) = {
  if "plate" in part { plate(part.plate) } else {
    layout(room => align(center, image(part.file, width: calc.min(room.width, tallest / part.aspect))))
  }
  block(above: 6pt, {
    text(8.5pt, breakable(caption))
    if part.credit != "" { text(7.5pt, " " + breakable(part.credit)) }
  })
}
