"""The funds that every download covers, with their whole history."""

from loadstone.data.catalogue import catalogue

BENCHMARK = "SPY"
BENCHMARKS = (BENCHMARK, "RSP")
"""The index by value and equally weighted, which the members are compared with."""

FUNDS: dict[str, str] = catalogue()["name"].to_dict()
