"""Okabe and Ito's colours, which colour-blind readers can tell apart, on light or dark."""

BLUE, ORANGE, GREEN, PINK = "#2f7fc1", "#e69f00", "#009e73", "#cc79a7"
SKY, OLIVE, VERMILION, GREY = "#56b4e9", "#a39a1e", "#d55e00", "#8a94a3"
# Paul Tol's, for the factors that outnumber those.
INDIGO, ROSE, TEAL = "#6f63c9", "#cc6677", "#44aa99"
PURPLE, BROWN, SAND = "#aa4499", "#a6763d", "#c9b458"
