- id: cutline-alt
  name: pictures have alt text
  description: Lists the pictures whose alt text is missing or only a placeholder. It loads no model.
  entry: cutline alt --check
  language: python
  files: (?i)\.(x?html|htm|md|markdown|ipynb|doc[xm]|dotx|ppt[xm]|potx|ppsx|epub)$
  require_serial: true
