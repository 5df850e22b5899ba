"""A folder with odd files, mixed frequencies, and faults that only the market shows."""

import numpy as np
import pandas as pd
import pytest

from loadstone.data.returns import monthly_returns
from loadstone.errors import UnreadableFileError
from pipeline import workers
from pipeline.checks import check
from pipeline.checks.corrections import TRUE_MOVE, Correction
from pipeline.sources.folder import read_market_folder
from tests.support.files import write_french

NOW = pd.Timestamp("2027-01-01", tz="UTC")


@pytest.fixture(scope="module")
def own(simulation):
    """Six funds that follow the market closely, and a stock that does not."""
    market = simulation.data.factors_daily.eval("mkt + rf").loc["2021-12-31":"2025-12-31"]
    noise = np.random.default_rng(8).normal(size=(len(market), 7)) * ([0.002] * 6 + [0.015])
    returns = pd.DataFrame(noise, market.index, [*"ABCDEF", "S"]).add(market, axis=0)
    return 100 * (1 + returns).cumprod()


@pytest.fixture
def checked(simulation, own, tmp_path):
    def read(files, corrections=()):
        (tmp_path / "prices").mkdir(exist_ok=True)
        (tmp_path / "constituents.csv").write_text("Symbol\n" + "\n".join(own))
        write_french(
            tmp_path / "french",
            simulation.data.factors_monthly,
            simulation.data.factors_daily.loc["2021":],
        )
        for name, prices in (dict(own.items()) | files).items():
            prices = prices.rename("Adj Close") if isinstance(prices, pd.Series) else prices
            text = prices if isinstance(prices, str) else prices.to_csv()
            (tmp_path / "prices" / f"{name}.csv").write_text(text)
        fetched = read_market_folder(tmp_path)
        data = check(fetched.data, NOW, corrections, is_users_own=True, evidence=fetched.evidence)
        return (
            monthly_returns(data.prices, data.events),
            data.events,
            " ".join(fetched.record.notes),
        )

    return read


def by_month(prices):
    return prices.resample("ME").last().to_period("M").pct_change()


def test_odd_files_are_named_and_the_rest_is_read(checked, own):
    far_back = own["A"].mask(own.index < "2023", -own["A"])
    odd = {
        "CFC+A": own["A"],
        "B": "<html>Sign in</html>",
        "C": own["C"].pct_change(),
        "A": far_back,
        "^TNX": own["A"] / 40,
    }
    returns, _, notes = checked(odd)
    assert list(returns) == ["A", "D", "E", "F", "S"]
    assert returns["A"].count() == 35
    for told in ("'CFC+A' is not a ticker", "B.csv is a web page", "'C' holds returns"):
        assert told in notes
    assert "'^TNX' is a yield or a rate" in notes


def test_a_folder_that_is_mostly_odd_is_refused(checked):
    with pytest.raises(UnreadableFileError, match="is a web page"):
        checked(dict.fromkeys("ABCDE", "<html>"))


def test_frequencies_and_labels_can_share_a_folder(checked, own):
    bars = own["B"].resample("MS").last()
    files = {
        "A": own["A"].resample("ME").last(),
        "B": bars.rename("Adj Close").to_csv() + "2024-02-07,\n",
        "C": own["C"].resample("W-FRI").last().shift(-4, "D").iloc[:-1],
    }
    returns, events, notes = checked(files)
    pd.testing.assert_frame_equal(
        returns[["A", "B", "D"]], by_month(own)[["A", "B", "D"]], check_names=False
    )
    assert returns["C"].count() == 48
    assert (len(events), notes) == (0, "")


def test_a_repeated_day_is_blamed_on_its_own_file(checked, own):
    _, events, _ = checked({"B": pd.concat([own["B"], own["B"].tail(1) + 1])})
    assert events[["ticker", "kind"]].to_numpy().tolist() == [["B", "duplicate rows"]]


@pytest.mark.parametrize(
    ("ticker", "ratio", "rule"),
    [("S", 10, "B"), ("S", 1 / 2, "B"), ("S", 20, "ME"), ("A", 4 / 5, "B"), ("A", 2 / 3, "ME")],
)
def test_a_split_that_was_never_applied_is_set_aside(checked, own, ticker, ratio, rule):
    split = own[ticker] * np.where(own.index >= "2024-06-12", ratio, 1)
    returns, events, _ = checked({ticker: split.resample(rule).last().dropna()})
    expected = by_month(own)[ticker].drop(pd.Period("2024-06")).dropna()
    np.testing.assert_allclose(returns[ticker].dropna(), expected)
    assert "split that was never applied" in events["detail"].item()


def test_a_true_crash_stays_and_so_does_a_move_that_the_user_vouches_for(checked, own):
    steps = own["S"].pct_change().fillna(0)
    steps.loc["2024-06-12":"2024-06-18"] = [-0.5, 0.12, -0.09, 0.07, -0.08]
    halved = own["A"] * np.where(own.index >= "2024-06-12", 0.5, 1)
    vouched = Correction("A", pd.Timestamp("2024-06-12"), TRUE_MOVE, None, "")
    returns, _, _ = checked({"S": (1 + steps).cumprod(), "A": halved}, [vouched])
    assert (returns.loc["2024-06", ["S", "A"]] < -0.4).all()


def split_at(prices, ratio, day="2024-06-12"):
    return prices * np.where(prices.index >= day, 1 / ratio, 1)


def kinds(events, ticker="S"):
    return events.loc[events["ticker"] == ticker, "kind"].tolist()


@pytest.mark.parametrize(
    ("column", "usual", "on_the_day", "expected"),
    [
        ("Volume", "lively", 1300, ["false move"]),
        ("Volume", "lively", 9000, []),
        ("Volume", 1000, 1000, ["possible split"]),
        ("Volume", "many", "more", ["possible split"]),
        ("Stock Splits", 0, 1.25, ["false move"]),
        ("splitFactor", 1, 1.25, ["false move"]),
    ],
)
def test_a_files_other_columns_settle_a_doubt(checked, own, column, usual, on_the_day, expected):
    usual = 1000 + 20_000 * own["S"].pct_change().abs() if usual == "lively" else usual
    beside = np.where(own.index == "2024-06-12", on_the_day, usual)
    table = pd.DataFrame({"Close": split_at(own["S"], 1.25), column: beside})
    assert kinds(checked({"S": table})[1]) == expected


def test_a_quiet_leap_that_raises_no_doubt_stays(checked, own):
    lively = own["S"] * np.exp(np.random.default_rng(3).normal(0, 0.025, len(own)).cumsum())
    volume = 1000 + 20_000 * lively.pct_change().abs()
    table = pd.DataFrame({"Close": split_at(lively, 1.25), "Volume": volume})
    assert kinds(checked({"S": table})[1]) == []


def test_a_listed_split_is_found_in_a_stock_too_lively_to_show_it(checked, own):
    lively = own["S"] * np.exp(np.random.default_rng(3).normal(0, 0.025, len(own)).cumsum())
    listed = 1.25 * (own.index == "2024-06-12")
    table = pd.DataFrame({"Close": split_at(lively, 1.25), "Stock Splits": listed})
    assert kinds(checked({"S": table})[1]) == ["false move"]


def test_several_processes_read_what_one_does(checked, own, monkeypatch):
    files = {f"T{n}": own["A"] for n in range(8)} | {"U": "<html>Sign in</html>"}
    files["V"] = pd.DataFrame({"Close": own["S"], "Adj Close": split_at(own["S"], 1.25)})
    returns, events, notes = checked(files)
    monkeypatch.setattr(workers, "_workers_for", lambda _: 2)
    shared = checked(files)
    pd.testing.assert_frame_equal(shared[0], returns)
    pd.testing.assert_frame_equal(shared[1], events)
    assert shared[2] == notes
    assert "U.csv is a web page" in notes
    assert kinds(events, "V") == ["false move"]


def test_an_adjusted_close_that_leaps_without_the_close_is_false(checked, own):
    table = pd.DataFrame({"Close": own["S"], "Adj Close": split_at(own["S"], 1.25)})
    assert kinds(checked({"S": table})[1]) == ["false move"]


@pytest.mark.parametrize(
    ("shares_grow_on", "expected"),
    [("2024-06-12", ["false move"]), ("2024-09-30", ["possible split"]), ("2030-01-01", [])],
)
def test_market_caps_tell_a_split_from_a_crash(checked, own, tmp_path, shares_grow_on, expected):
    fallen = split_at(own["S"], 1.5).resample("BME").last()
    shares = 0.998 ** np.arange(len(fallen)) * np.where(fallen.index >= shares_grow_on, 1.5, 1)
    caps = pd.DataFrame({"ticker": "S", "market_cap": 1e7 * shares * fallen})
    caps.to_csv(tmp_path / "market_caps.csv", index_label="date")
    assert kinds(checked({"S": fallen})[1]) == expected


def test_caps_made_from_the_same_prices_prove_nothing(checked, own, tmp_path):
    fallen = split_at(own["S"], 1.5).resample("BME").last()
    caps = pd.DataFrame({"ticker": "S", "market_cap": 1e7 * fallen})
    caps.to_csv(tmp_path / "market_caps.csv", index_label="date")
    assert kinds(checked({"S": fallen})[1]) == ["possible split"]


def test_a_source_that_leaves_other_splits_unapplied_loses_the_benefit_of_the_doubt(checked, own):
    files = {name: split_at(own[name], 2, "2023-03-15") for name in "ABC"}
    doubtful = {"S": split_at(own["S"], 4 / 3)}
    assert kinds(checked(doubtful)[1]) == ["possible split"]
    assert kinds(checked(files | doubtful)[1]) == ["false move"]


@pytest.mark.parametrize("rule", ["B", "ME"])
def test_a_distribution_booked_late_is_set_aside(checked, own, rule):
    late = own["A"] * np.where((own.index >= "2024-05-15") & (own.index < "2024-06-14"), 0.88, 1)
    returns, _, _ = checked({"A": late.resample(rule).last().dropna()})
    assert returns.index[1:][returns["A"].iloc[1:].isna()].astype(str).tolist() == [
        "2024-05",
        "2024-06",
    ]


def test_prices_really_of_the_first_are_redated(checked, own):
    firsts = own.resample("ME").last().shift(1, "D")
    returns, events, _ = checked(dict(firsts.items()))
    pd.testing.assert_frame_equal(
        returns.dropna(), by_month(own).iloc[2:], check_names=False, check_freq=False
    )
    assert set(events["kind"]) == {"shifted dates"}
