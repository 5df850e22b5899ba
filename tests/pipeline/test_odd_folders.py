"""A folder with odd files, mixed frequencies, and faults that only the market shows."""

import numpy as np
import pandas as pd
import pytest

from loadstone.data.returns import monthly_returns
from loadstone.errors import UnreadableFileError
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
            text = prices if isinstance(prices, str) else prices.rename("Adj Close").to_csv()
            (tmp_path / "prices" / f"{name}.csv").write_text(text)
        fetched = read_market_folder(tmp_path)
        data = check(fetched.data, NOW, corrections, is_users_own=True)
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
    }
    returns, _, notes = checked(odd)
    assert list(returns) == ["A", "D", "E", "F", "S"]
    assert returns["A"].count() == 35
    for told in ("'CFC+A' is not a ticker", "B.csv is a web page", "'C' holds returns"):
        assert told in notes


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
