"""Portfolios, funds and stocks side by side. What users bring never reaches a cache."""
