"""Every page, in the order of the navigation. A new page is a module and a line here."""

from dashboard.pages import (
    alpha,
    data,
    factors,
    fund,
    industries,
    methodology,
    overview,
    portfolio,
    risk,
    stock,
)
from dashboard.view import Page

PAGES = (
    overview.PAGE,
    alpha.PAGE,
    stock.PAGE,
    industries.PAGE,
    portfolio.PAGE,
    fund.PAGE,
    factors.PAGE,
    risk.PAGE,
    data.PAGE,
    methodology.PAGE,
)


def page_at(path: str) -> Page | None:
    path = path.rstrip("/") or "/"
    for page in PAGES:
        if path == page.path or (page.takes_argument and path.startswith(f"{page.path}/")):
            return page
    return None
