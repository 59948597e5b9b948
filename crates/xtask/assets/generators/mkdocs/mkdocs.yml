site_name: Manual
repo_url: https://example.com/manual
edit_uri: edit/
theme:
  name: material
  font: false
  features: [content.code.copy, content.action.edit, navigation.footer]
markdown_extensions:
  - admonition
  - attr_list
  - def_list
  - footnotes
  - md_in_html
  - pymdownx.details
  - pymdownx.highlight
  - pymdownx.superfences
  - pymdownx.tilde
  - pymdownx.tabbed: { alternate_style: true }
  - pymdownx.tasklist: { custom_checkbox: true }
  - toc: { permalink: true }
