"""The loadings, return, risk and hedge of what someone owns. Holdings are never cached."""
