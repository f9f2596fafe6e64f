- id: derive-verify
  name: derive verify
  description: Prove or refute each least-squares formula in the notes that changed.
  entry: derive verify
  language: python
  files: (?i)\.(tex|ltx|latex|rnw|md|markdown|rmd|qmd|ipynb|txt)$
  exclude: (?i)(^|/)((requirements|cmake)[^/]*\.txt|(licen[cs]e|copying)[-.][^/]*)$
  types: [text]
  # One run sees all the files, so that an included one is reported once.
  require_serial: true
