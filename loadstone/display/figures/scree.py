"""Principal components against noise."""

import pandas as pd

from loadstone.display.figures.base import Chart, axis, chart, faded, numbers, texts
from loadstone.palette import BLUE, GREY


def scree_plot(scree: pd.DataFrame) -> Chart:
    edge, sizes = float(scree["noise_edge"].iloc[0]), scree["eigenvalue"]
    floor = min(sizes.min(), edge) / 1.5
    components = {
        "type": "bar",
        "x": scree.index.tolist(),
        "y": numbers(sizes),
        "marker": {"color": [BLUE if size > edge else GREY for size in sizes]},
        "hovertext": texts(scree["resembles"].fillna("noise")),
        "hovertemplate": "%{x}: %{y:.1f} (%{hovertext})<extra></extra>",
    }
    noise = {"type": "rect", "xref": "paper", "x0": 0, "x1": 1, "y0": floor, "y1": edge}
    return chart(
        "Eigenvalues of the correlation matrix, against the band that noise would fill",
        [components],
        height=260,
        xaxis=axis(title="Component", showgrid=False),
        yaxis=axis(title="Eigenvalue (shaded: noise)", type="log", dtick="D2", tickformat="~g"),
        shapes=[noise | {"fillcolor": faded(GREY, 0.25), "line": {"width": 0}}],
    )
