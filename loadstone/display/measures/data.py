"""The measures of the data's own health."""

from loadstone.display.measures.measure import (
    COUNT,
    FINE_PERCENT,
    NUMBER,
    SMALL_PERCENT,
    TEXT,
    Measure,
    plain_names,
)

MEASURES = {
    "is_stale": Measure("Stale", TEXT, "Whether prices, factors or members are overdue."),
    "refreshed": Measure("Refreshed", TEXT, "When this snapshot was published, in UTC."),
    "prices_through": Measure("Prices through", TEXT),
    "factors_through": Measure("Factors through", TEXT, "French publishes a month or two late."),
    "french_vintage": Measure(
        "French vintage", TEXT, "The CRSP release behind the factors, whose history is revised."
    ),
    "n_modelled": Measure("Modelled", COUNT, "Members with a row in the default table."),
    "last_attempt": Measure("Last attempt", TEXT, "When the latest refresh was last heard of."),
    "last_attempt_state": Measure("Its state", TEXT),
    "last_attempt_message": Measure("Its outcome", TEXT),
    "still_to_come": Measure("Still to come", TEXT, "What an unfinished download has left."),
    "risk_models": Measure("Risk models", TEXT, "Ready, pending while they are built, or failed."),
    "self_check_tracking_error": Measure(
        "Self-check: tracking error",
        FINE_PERCENT,
        "Of the members' cap-weighted return against the benchmark's, a year, over 60 months.",
    ),
    "self_check": Measure("Self-check"),
    "members_return": Measure("Members", SMALL_PERCENT, "Weighted by their caps a month before."),
    "benchmark_return": Measure("Benchmark", SMALL_PERCENT),
    "return_gap": Measure("Members less benchmark", SMALL_PERCENT),
    "n_fund_returns": Measure(
        "Returns from the index fund", COUNT, "Those worked out from its month-end holdings."
    ),
    "return_source": Measure("Source of the return", TEXT),
    "compared_with": Measure("Previous snapshot", TEXT, "What the changes are measured from."),
    "data_source": Measure("Source", TEXT),
    "fetched": Measure("Fetched", TEXT, "When its data was last fetched, in UTC."),
    "age_days": Measure("Age in days", COUNT),
    "outcome": Measure("Last outcome", TEXT),
    "last_price_date": Measure("Last price", TEXT),
    "reason": Measure("Reason", TEXT),
    "role": Measure(
        "Role", TEXT, "A member, a former member, a fund, or a ticker that you follow."
    ),
    "directory": Measure("Directory"),
    "left_index": Measure("Left the index", TEXT),
    "has_returns": Measure("Has returns", TEXT, "Whether this data has any returns for it."),
    "old_symbols": Measure("Old symbols", TEXT),
    "other_names": Measure("Other names", TEXT, "Earlier names, and those in common use."),
    "notice": Measure("Notice", TEXT, "Says that the data is a sample or a simulation."),
    "events": Measure("Price checks"),
    "excluded": Measure("Left out"),
    **plain_names(NUMBER, "securities sources carried_over repairs large_moves"),
    **plain_names(NUMBER, "member_changes loading_changes"),
    "date": Measure("Date", TEXT),
    "end": Measure("End", TEXT),
    "kind": Measure("Found", TEXT, "What the price checks found."),
    "action": Measure("Action", TEXT, "What was done about it."),
    "detail": Measure("Detail", TEXT),
    "index_change": Measure("Change", TEXT),
    "loading_name": Measure("Loading", TEXT),
    "loading_before": Measure("Before", NUMBER),
    "loading_after": Measure("After", NUMBER),
}
