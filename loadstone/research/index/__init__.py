"""The index as a whole: its loadings, alphas and groups, and the state of its data."""
