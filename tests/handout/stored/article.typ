{## The body of every Typst layout. ##}
#set text(font: "New Computer Modern", size: 11pt)
{% if numbered %}
#set heading(numbering: number => [#number#h(0.6em)])
{% endif %}
#show heading: set block(above: 1.7em, below: 1em)
#set math.mat(column-gap: 1em, row-gap: 0.4em)
#show math.equation: set text(weight: 400)
{% block opening %}
#set document(title: [{{ title }}])
#set page(paper: "a4", margin: 25mm, numbering: "1")
#set par(justify: true)
#align(center)[
  #par(justify: false, text(17pt)[{{ title }}])
{% for credit in [course, author] if credit %}

  {{ credit }}
{% endfor %}
]
{% endblock %}

// A row is (left, right, reason, label, tied). Rows are centred together and meet at their relations.
#let equations(scale, ..rows) = layout(page => {
  set text(top-edge: "bounds", bottom-edge: "bounds")
  set par(justify: false)
  let sized(body) = box(text(size: scale * 1em, body))
  let tied = rows.pos().map(row => row.last())
  let rows = rows.pos().map(((l, r, why, label, _)) => (sized(l), sized(r), sized(why), label))
  let widths = rows.map(row => row.slice(0, 3).map(cell => measure(cell).width))
  let (lead, rest, aside) = range(3).map(i => calc.max(..widths.map(row => row.at(i))))
  let gap = if aside > 0pt { 2em.to-absolute() } else { 0pt }
  let labels = calc.max(..rows.map(row => measure(row.last()).width))
  let spare = page.width - lead - rest - gap - aside
  let indent = calc.max(0pt, calc.min(spare / 2, spare - labels - 6pt))
  for (place, ((l, r, why, label), (before, after, _))) in rows.zip(widths).enumerate() {
    // No page takes only the first row, or only the last.
    let sticky = tied.at(place) or (place < rows.len() - 1 and place in (0, rows.len() - 2))
    block(spacing: 0.7 * par.spacing, breakable: false, sticky: sticky, {
      h(indent + lead - before); l; r
      if aside > 0pt { h(rest - after + gap); why }
      h(1fr); label
    })
  }
})
// Within what the title and the footer leave of the page.
#let shrunk(body) = block(height: 1000fr, layout(page => {
  let whole = block(width: page.width, { set par(spacing: 0.75em); body })
  let factor = calc.min(1, page.height / measure(whole).height)
  align(center, box(scale(factor * 100%, reflow: true, align(left, box(height: measure(whole).height, whole)))))
}))
{% if has_figures %}
{% from "drawing.typ" import drawing with context %}
{% endif %}

{% for section in sections %}
{% block heading scoped %}
{% if section.own_page and not loop.first %}
#pagebreak(weak: true)
{% endif %}
{% endblock %}
{% if section.title %}
= {{ section.title }}
{% endif %}

{% block before scoped %}
#{% if section.own_page %}shrunk{% endif %}[
{% endblock %}
{% for block in blocks(section) %}
{% set kind = block | kind %}
{% if kind == "prose" and not block.numbered %}
#block(breakable: false, sticky: {% if not loop.last and (loop.nextitem | kind != "prose" or loop.nextitem.numbered) %}true{% else %}false{% endif %}, width: 100%,
  par({% if block.ragged %}justify: false, {% endif %}text(size: {{ block.scale }}em)[{{ block.items[0] }}]))
{% elif kind == "prose" %}
#enum(tight: false, {% for item in block.items %}text(size: {{ block.scale }}em)[{{ item }}], {% endfor %})
{% elif kind == "equations" %}
#equations({{ block.scale }},
{% for row in block.rows %}
  ({% for run in [row.left, row.right] %}{% if run.tokens %}$display({{ run }})${% else %}[]{% endif %}, {% endfor -%}
  text(0.9em)[{{ row.reason }}], [{% if row.label %}({{ row.label }}){% endif %}], {{ row.tied | lower | safe }}),
{% endfor %}
)
{% if block.note %}
#align(right, block(above: 0.7em, text(0.9em)[{{ block.note }}]))
{% endif %}
{% elif kind == "columns" %}
{% set table = block.table %}
#align(center, block(breakable: false)[#set text(size: {{ block.scale }}em); #set par(justify: false)
#table(stroke: none, inset: (x: 0.55em, y: 0.45em),
  columns: ({% for width in block.widths if block.wraps %}{{ width }}fr, {% else %}{{ table.align | length }}{% endfor %}),
  align: ({% for side in table.align %}{% if side == "r" %}right{% else %}left{% endif %}, {% endfor %}),
{% for part in [[table.header], table.rows, table.footer] if part and part[0] %}
  table.hline(stroke: {{ 0.8 if loop.first else 0.4 }}pt),
{% for row in part %}
  {%+ for cell in row %}[{{ cell }}], {% endfor +%}
{% endfor %}
{% endfor %}
  table.hline(stroke: 0.8pt),
)])
{% else %}
#grid(columns: (1fr,) * {{ block.plots | length }}, gutter: 1em, align: center,
{% for plot in block.plots %}
  block(breakable: false)[#set par(justify: false); {{ drawing(plot) }} #text(0.85em)[{{ plot.figure.caption }}]],
{% endfor %}
)
{% endif %}

{% endfor %}
]
{% endfor %}
{% block closing %}
{% if footer %}
#v(1em) #v(1fr)
#block(width: 100%, stroke: (top: 0.4pt), inset: (top: 0.6em), text(9pt)[{{ footer }}])
{% endif %}
{% endblock %}
