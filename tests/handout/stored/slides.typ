{% extends "article.typ" %}
{% block opening %}
#let ink = rgb("1F4E79")
#set document(title: [{{ title }}])
#set page(width: 160mm, height: 90mm, margin: (x: 10mm, top: 16mm, bottom: 8mm))
#show heading: none
#align(center + horizon)[
  #text(15pt, fill: ink)[{{ title }}]
{% for credit in [course, author] if credit %}

  {{ credit }}
{% endfor %}

  #v(1em) #text(8pt)[{{ footer }}]
]
#set page(footer: context align(right, text(7pt, counter(page).display())))
{% endblock %}
{% block heading %}
#set page(header: text(14pt, fill: ink)[{{ section.title }}])
{% endblock %}
{% block before %}
#[
{% endblock %}
{% block closing %}
{% endblock %}
