// How the PDF looks. pdf.py gives the content as JSON, and a string is only ever placed, never evaluated.
#let data = json(bytes(sys.inputs.document))
#let (margin, indent, padding) = ("margin", "indent", "padding").map(name => data.lengths.at(name) * 1pt)
#let (ink, soft, rule, accent, wash) = ("#1f2328", "#5c636b", "#d5d9dd", "#17455e", "#eef3f6").map(rgb)
#let (warm, warm-wash) = ("#7d4e00", "#fbf3e2").map(rgb)
#let small = 9.5pt

// Libertinus and DejaVu Sans Mono are part of Typst, and have the Vietnamese letters between them.
#set document(title: if data.title != "" { data.title }, date: none)
#set text(font: ("Libertinus Serif", ..data.fonts), size: 11pt, fill: ink, lang: data.language, hyphenate: false)
#set text(ligatures: false) // so that a search finds "profit" in any viewer
#set par(leading: 0.68em, spacing: 1.15em, linebreaks: "optimized")
#set list(indent: 6pt, body-indent: 8pt, marker: ([•], [–]).map(text.with(fill: accent)))
#set enum(indent: 3pt, body-indent: 7pt)
#set page(paper: "a4", margin: (x: margin, top: 68pt, bottom: 76pt), footer: context {
  set text(8.5pt, soft)
  let title = data.title.clusters()
  let title = if title.len() > 90 { title.slice(0, 88).join() + "…" } else { data.title }
  grid(
    columns: (1fr, auto),
    column-gutter: 2em,
    if here().page() > 1 { title },
    counter(page).display("1 / 1", both: true),
  )
})
#show title: set text(23pt, accent, weight: "bold")
#show title: set par(leading: 0.45em)
#show title: set block(below: 14pt)
#show heading: set text(11pt, accent)
#show heading: set block(above: 16pt, below: 9pt)
#show heading.where(level: 1): set text(14.5pt)
#show heading.where(level: 1): set block(above: 22pt, below: 10pt)
#show heading.where(level: 2): set text(12.5pt)

#let mono = text.with(font: ("DejaVu Sans Mono", ..data.fonts), size: 0.8em)
#let looks = (
  strong: strong,
  em: emph,
  s: strike,
  code: mono,
  mark: body => super(typographic: false, size: 0.7em, baseline: -0.33em, text(accent, weight: "regular", body)),
  tag: body => text(warm, emph(body)),
  soft: text.with(soft),
)

#let set-runs(runs) = for run in runs {
  let body = run.pieces.map(text).join(box()) // an empty box lets a line break, and adds no character
  for look in run.looks { body = looks.at(look)(body) }
  if run.url != "" {
    link(run.url, text(accent, underline(body)))
  } else if run.target == "" {
    body
  } else if "mark" in run.looks {
    sym.wj + link(label(run.target), body)
  } else {
    link(label(run.target), underline(stroke: (paint: accent, thickness: 0.5pt, dash: "dotted"), offset: 2pt, body))
  }
}

#let set-paragraph(it) = {
  let body = set-runs(it.runs)
  let plain = block.with(width: 100%, sticky: it.keeps_with_next)
  let barred(colour, ..more) = plain.with(stroke: (left: colour), inset: (left: 9pt, y: 3pt), ..more)
  let styles = (
    title: () => title(body),
    date: () => plain(stroke: (bottom: 0.8pt + accent), inset: (bottom: 10pt), below: 16pt, text(soft, body)),
    heading: () => heading(level: it.level, body),
    appendix: () => {
      show heading: set text(12.5pt)
      heading(body)
    },
    answer: () => par(text(12pt, body)),
    paragraph: () => if it.keeps_with_next { plain(body) } else { par(body) },
    notice: () => plain(fill: warm-wash, inset: 9pt, text(10pt, warm, body)),
    aside: () => barred(1.5pt + rule)(text(small, soft, body)),
    quote: () => barred(1.5pt + rule)(body),
    caption: () => plain(above: 17pt, below: 8pt, text(10pt, weight: "bold", body)),
    small: () => plain(above: 10pt, below: 7pt, text(small, body)),
    source: () => plain(above: 12pt, below: 6pt, text(small, grid(
      columns: (indent, 1fr),
      text(accent, it.runs.first().pieces.join().trim()), set-runs(it.runs.slice(1)),
    ))),
    excerpt: () => plain(above: 6pt, below: 6pt, inset: (left: indent), text(small, body)),
    code: () => plain(fill: wash, inset: 8pt, mono(body)),
    rule: () => line(length: 100%, stroke: 0.5pt + rule),
  )
  let set-out = styles.at(it.style)()
  if it.anchor == "" { set-out } else [#set-out#label(it.anchor)]
}

#let set-table(it) = {
  set text(it.size * 1.08pt, number-width: "tabular") // Libertinus runs small
  set par(leading: 0.5em)
  set table.cell(breakable: it.has_tall_rows)
  let has-header = it.header.len() > 0
  let edge = if it.is_excerpt { 0.5pt + soft } else { 0.8pt + accent }
  let header = table.header(
    repeat: not it.has_tall_rows or it.header.flatten().map(run => run.pieces.join().len()).sum(default: 0) < 600,
    ..it.header.map(cell => strong(set-runs(cell))),
    table.hline(stroke: 0.5pt + soft),
  )
  block(
    above: if it.is_excerpt { 7pt } else { 10pt },
    below: if it.is_excerpt { 9pt } else { 16pt },
    inset: (left: if it.is_excerpt { indent } else { 0pt }),
    breakable: it.has_tall_rows or not it.is_short,
    table(
      columns: it.widths.map(width => width * 1pt),
      inset: (x: padding, y: if it.is_excerpt { 4pt } else { 5.5pt }),
      align: (x, y) => {
        let across = (left: start, center: center, right: end).at(it.alignments.at(x))
        across + if has-header and y == 0 { bottom } else { top }
      },
      fill: (_, y) => if has-header and y == 0 { wash },
      stroke: (_, y) => (top: if y == 0 { edge } else { 0.4pt + rule }, bottom: 0.4pt + rule),
      ..if has-header { (header,) },
      ..it.rows.map(row => row.map(cell => [#set-runs(cell)])).flatten(),
      table.hline(stroke: edge),
    ),
  )
}

#let set-elements(elements) = for it in elements {
  if it.type == "Paragraph" {
    set-paragraph(it)
  } else if it.type == "Listing" {
    let is-small = it.items.flatten().any(each => each.at("style", default: "") == "small")
    set text(small) if is-small
    let items = it.items.map(item => [#set-elements(item)])
    let spacing = (tight: false, spacing: if is-small { 0.7em } else { 1em })
    block(above: if is-small { 7pt } else { 1em }, if it.start == none {
      list(..spacing, ..items)
    } else {
      enum(..spacing, start: it.start, ..items)
    })
  } else if it.type == "Tabular" {
    set-table(it)
  } else if it.type == "Picture" {
    block(above: 14pt, below: 16pt, image(bytes(it.svg), format: "svg", alt: it.description))
  } else {
    page(flipped: true, margin: (y: 56pt), set-elements(it.elements))
  }
}

#set-elements(data.body)
