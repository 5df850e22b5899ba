"""Charts, as plain dictionaries: Plotly's figure objects would triple a page's time."""
