"""The index as a map: a tile for each stock, sized by its value and grouped by sector."""

import numpy as np
import pandas as pd

from loadstone.display.figures.base import Chart, chart, texts
from loadstone.display.measures import measure, show
from loadstone.palette import BLUE, VERMILION

_NEUTRAL = "#e8eaee"
_LEAST_LABELLED = 0.002


def index_map(stocks: pd.DataFrame, shares: pd.Series, name: str, link: str) -> Chart:
    """Blue is below the measure's reference, such as a beta of 1, and red is above it."""
    stocks, middle = stocks.loc[shares.index], measure(name).reference or 0
    sectors = shares.groupby(stocks["sector"]).sum()
    blank, values = [""] * len(sectors), stocks[name]
    reach = float((values - middle).abs().quantile(0.95))
    # Plotly would measure every label, only to hide those that do not fit their tiles.
    is_labelled = shares >= _LEAST_LABELLED * shares.sum()
    figures = pd.Series([show(name, each) for each in values], values.index)
    trace = {
        "type": "treemap",
        "ids": texts([*("sector " + sectors.index), *stocks.index]),
        "labels": texts([*sectors.index, *stocks.index.where(is_labelled, "")]),
        "parents": texts([*blank, *("sector " + stocks["sector"])]),
        "values": [0] * len(sectors) + shares.round(6).tolist(),
        "customdata": [*blank, *stocks.index],
        "meta": link,
        "text": [*blank, *figures.where(is_labelled, "")],
        "hovertext": texts(
            [f"{sector}: {share:.0%} of the index" for sector, share in sectors.items()]
            + [
                f"{n}: {figure}, and {share:.2%} of the index"
                for n, figure, share in zip(stocks["name"], figures, shares, strict=True)
            ]
        ),
        "hovertemplate": "%{hovertext}<extra></extra>",
        "tiling": {"pad": 1},
        "pathbar": {"visible": False},
        "root": {"color": "rgba(0,0,0,0)"},
        "marker": {
            "colors": [_NEUTRAL] * len(sectors) + _colours((values - middle) / reach),
            "line": {"width": 0.5, "color": "#fff"},
            "pad": {"t": 22, "l": 2, "r": 2, "b": 2},
        },
    }
    margin = dict.fromkeys("lrtb", 0)
    least = {"minsize": 10, "mode": "hide"}
    description = f"Each stock's size and {measure(name).label}"
    return chart(description, [trace], 440, margin=margin, uniformtext=least)


def _colours(positions: pd.Series) -> list[str]:
    """From -1 to 1. With a colour scale of its own, Plotly would paint the map's frame too."""
    ends = np.array([list(bytes.fromhex(each[1:])) for each in (BLUE, _NEUTRAL, VERMILION)])
    channels = [np.interp(positions, [-1, 0, 1], each) for each in ends.T]
    return [f"#{each.tobytes().hex()}" for each in np.column_stack(channels).astype(np.uint8)]
