"""The files that a checkout keeps at its top, and a wheel inside this package."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_TOP = _PACKAGE if (_PACKAGE / "assets").is_dir() else _PACKAGE.parent
ASSETS, DOCS = _TOP / "assets", _TOP / "docs"
