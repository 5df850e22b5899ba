"""The page's choice between this window and all history."""

from dashboard.view import View


def start_of(view: View) -> str | None:
    return "first" if view.get("span") == "all" else None
