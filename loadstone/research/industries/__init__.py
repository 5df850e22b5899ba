"""Sectors and sub-industries, today and through time."""
