"""Taking some series out of others."""
