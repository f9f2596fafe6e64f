{% extends "article.typ" %}
{% block opening %}
#let ink = rgb("1F4E79")
#set document(title: [{{ title }}])
#set page(width: 160mm, height: 90mm, margin: (x: 10mm, top: 15mm, bottom: 7mm))
#show heading: none
#align(center + horizon)[
  #text(18pt, fill: ink)[{{ title }}]
{% for credit in [course, author] if credit %}

  {{ credit }}
{% endfor %}

  #v(1em) #text(8pt)[{{ footer }}]
]
{% endblock %}
{% block heading %}
{## A long title is set smaller, to stay on one line. ##}
#let title(body) = layout(room => text(fill: rgb("1F4E79"), body,
  size: 15pt * calc.min(1, 0.98 * room.width / (measure(text(15pt, body)).width + 1pt))))
#set page(header: title[{{ section.title }}],
  footer: context text(7pt, fill: luma(40%))[{{ section.part }} #h(1fr) #counter(page).display()])
{% endblock %}
{% block before %}
#[#set text(size: {{ section.zoom }}em)
#show: body => { v(1fr); body; v(2fr) }
{% endblock %}
{% block closing %}
{% endblock %}
