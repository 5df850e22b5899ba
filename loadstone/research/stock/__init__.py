"""One stock in depth: its fit, its loadings through time, and its prices."""
