project = "Manual"
extensions = ["myst_parser", "sphinx_design"]
html_theme = "furo"
