"""A fund's loadings and its style. Uploads never reach a cache, a log or the disk."""
