// Strings from JSON are shown as they are, never read as markup.
#let given = json(bytes(sys.inputs.content))
#let blue = rgb("0072b2")
#set document(title: given.sections.first().title)
#set page(paper: "a4", margin: (x: 18mm, y: 20mm), footer: context {
  set text(7.5pt, fill: luma(90))
  grid(columns: (1fr, auto), gutter: 1em, given.footer, counter(page).display("1 of 1", both: true))
})
#set text(10pt)
#show heading.where(level: 1): it => block(
  width: 100%, below: 1em, inset: (bottom: .4em), stroke: (bottom: 1.5pt + blue), text(17pt, it.body),
)
#show heading.where(level: 2): set text(11.5pt, fill: blue)
// A long name or hash may break anywhere, rather than run off the page.
#show regex("[^\\s\u{200b}]{70,}"): it => it.text.clusters().join(sym.zws)
#show table: set text(8.5pt)

#for (at, section) in given.sections.enumerate() {
  if section.level > 1 and (section.lines + section.rows + section.pictures).len() == 0 { continue }
  if section.level == 1 and at > 0 { pagebreak(weak: true) }
  heading(level: section.level, section.title)
  if section.alert != "" {
    block(width: 100%, inset: 7pt, fill: rgb("fbeee5"), stroke: (left: 3pt + rgb("d55e00")), strong(section.alert))
  }
  for line in section.lines { par(line) }
  if section.rows.len() > 0 {
    let names = section.rows.first().keys()
    // A column's width follows its longest cell, within bounds.
    let widths = names.map(name => {
      let longest = calc.max(..section.rows.map(row => row.at(name).len()), ..name.split().map(str.len))
      (calc.min(longest, 48) + 4) * 1fr
    })
    show regex("[^\\s\u{200b}]{24,}"): it => it.text.clusters().join(sym.zws)
    table(
      columns: widths,
      inset: (left: 0pt, right: 6pt, y: 3.5pt),
      stroke: (x, y) => (bottom: .4pt + luma(170)),
      table.header(..names.map(strong)),
      ..section.rows.map(row => row.values()).flatten(),
    )
  }
  if section.chart != "" { image(section.chart, width: 100%) }
  if section.pictures.len() > 0 {
    grid(columns: (1fr,) * 3, gutter: 8pt, ..section.pictures.map(shown => block(breakable: false, {
      image(shown.file, width: 100%)
      v(-.7em)
      par(leading: .4em, text(7.5pt, shown.caption))
    })))
  }
}
