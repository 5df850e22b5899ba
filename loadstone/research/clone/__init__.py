"""Cheap index funds that behave like a fund or a portfolio."""
