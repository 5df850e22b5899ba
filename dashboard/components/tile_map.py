"""The index as a map: a tile for each stock, sized by its value and grouped by sector."""

import pandas as pd

from dashboard.view import Content, View, component
from loadstone.display.measures import measure
from loadstone.palette import BLUE, VERMILION


def tile_map(view: View, stocks: pd.DataFrame, shares: pd.Series, name: str) -> Content:
    """Blue is below the measure's reference, such as a beta of 1, and orange is above it."""
    stocks, described = stocks.loc[shares.index], measure(name)
    gaps = stocks[name] - (described.reference or 0)
    columns = {
        "ticker": stocks.index,
        "name": stocks["name"],
        "sector": stocks["sector"],
        "share": shares.round(6),
        "figure": stocks[name].map(described.format),
        "tint": (gaps / gaps.abs().quantile(0.95)).clip(-1, 1).fillna(0).round(2),
    }
    return component(
        "TileMap",
        stocks={field: column.tolist() for field, column in columns.items()},
        colours=[BLUE, VERMILION],
        links={"stock": view.stock_links, "sector": view.stock_lists("sector=")},
        description=f"Each stock's size and {described.label}",
    )
