{% macro drawing(plot) %}
#{
  let unit = 11pt
  let (width, height) = ({{ plot.width }} * unit, {{ plot.height }} * unit)
  let ink = ({% for style, colour in colours.items() %}{{ style | safe }}: rgb("{{ colour | safe }}"), {% endfor %})
  let pens = (line: 0.9pt + ink.line, faint: 0.3pt + ink.faint, bars: 4pt + ink.bars, area: 4pt + ink.area,
    second: (paint: ink.second, thickness: 0.9pt, dash: (6pt, 2pt)),
    dashed: (paint: ink.dashed, thickness: 0.6pt, dash: "dashed"),
    points: (paint: ink.points, thickness: 2.8pt, cap: "round", dash: (0pt, 8pt)))
  let at((x, y)) = (x * unit, height - y * unit)
  let put(point, body, dx: 0pt, dy: 0pt) = place(top + left, dx: at(point).first() + dx, dy: at(point).last() + dy, body)
  let draw(style, ..points) = {
    let points = points.pos()
    if style == "points" {
      for point in points { put(point, dx: -1.4pt, dy: -1.4pt, circle(radius: 1.4pt, fill: ink.points)) }
    } else if style == "rings" {
      for point in points { put(point, dx: -2.4pt, dy: -2.4pt, circle(radius: 2.4pt, stroke: 0.6pt + ink.rings)) }
    } else if style == "area" {
      place(top + left, polygon(fill: ink.area, ..points.map(at)))
    } else if style == "bars" {
      for (a, b) in points.chunks(2) {
        put((a.at(0), b.at(1)), rect(width: (b.at(0) - a.at(0)) * unit, height: (b.at(1) - a.at(1)) * unit, fill: ink.bars, stroke: 0.4pt + white))
      }
    } else {
      place(top + left, curve(stroke: pens.at(style), curve.move(at(points.first())), ..points.slice(1).map(p => curve.line(at(p)))))
    }
  }
  let y-ticks = ({% for tick in plot.y_ticks %}({{ tick.at }}, [{{ tick.label }}]), {% endfor %})
  let x-ticks = ({% for tick in plot.x_ticks %}({{ tick.at }}, [{{ tick.label }}]), {% endfor %})
  set text(9pt)
  layout(room => {
    let margin = calc.max(0pt, ..y-ticks.map(tick => measure(tick.last()).width)) + 6pt
    let picture = box(inset: (left: margin, right: unit), stack(spacing: 6pt,
      align(left, pad(left: -unit, box[{{ plot.figure.y_label }}])),
      align(left, box(width: width, height: height + {{ 1 if plot.x_ticks else -0.2 }} * unit, {
{% for series in plot.series if series.points %}
        draw("{{ series.style | safe }}", {% for x, y in series.points %}({{ x }}, {{ y }}), {% endfor %})
{% endfor %}
        place(top + left, curve(stroke: 0.5pt, curve.line((0pt, height)), curve.line((width, height))))
        for (x, label) in x-ticks {
          put((x, 0), line(angle: 90deg, length: 3pt, stroke: 0.5pt))
          put((x, 0), dx: -measure(label).width / 2, dy: 6pt, label)
        }
        for (y, label) in y-ticks {
          put((0, y), dx: -3pt, line(length: 3pt, stroke: 0.5pt))
          put((0, y), dx: -measure(label).width - 5pt, dy: -3pt, label)
        }
      })),
      9pt, align(center, box[{{ plot.figure.x_label }}])))
    let natural = measure(picture).width
    scale(calc.min(1, room.width / natural) * 100%, reflow: true, box(width: natural, picture))
  })
{% for series in plot.legend %}
  box[#box(baseline: -2.5pt, {% if series.style == "rings" %}move(dy: 2.4pt, circle(radius: 2.4pt, stroke: 0.6pt + ink.rings)){% else %}line(length: 12pt, stroke: pens.{{ series.style | safe }}){% endif %}) {{ series.label }}]; h(1em)
{% endfor %}
  parbreak()
}
{% endmacro %}
