import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from loadstone.data.returns import daily_returns, monthly_returns
from loadstone.errors import LoadstoneError
from loadstone.readers.grid import read_grid
from loadstone.store.market_data import MarketData
from pipeline.checks import check
from pipeline.checks.corrections import read_corrections
from pipeline.sources.folder_prices import read_prices
from tests.pipeline.replay import DAYS, MONTHLY, walk

NOW = pd.Timestamp("2025-07-01 12:00", tz="UTC")
DAY = pd.Timestamp("2024-06-10")


def checked(prices, role="member", now=NOW, corrections=()):
    prices = prices.to_frame("AAA") if isinstance(prices, pd.Series) else prices
    securities = pd.DataFrame({"role": role}, prices.columns)
    return check(MarketData(securities, prices, MONTHLY), now, corrections)


def through_a_file(prices):
    """A source dates weekly and monthly bars by their close, before the checks see them."""
    grid = read_grid(prices.rename("AAA").to_csv().encode())
    return read_prices([Path("AAA.csv")], lambda _: grid, [])[0]


def found(data):
    return [(event.kind, f"{event.date:%Y-%m-%d}") for event in data.events.itertuples()]


def with_jump(prices, growth, day=DAY):
    return prices.where(prices.index < day, prices * growth)


def test_clean_prices_pass_untouched():
    data = checked(walk(1))
    assert found(data) == []
    assert data.prices["AAA"].tolist() == walk(1).tolist()


@pytest.mark.parametrize(
    ("factor", "kind"),
    [
        *((f, "spike") for f in (10, 100, 0.1, 0.01)),
        *((f, "impossible price") for f in (0, -1, np.inf)),
    ],
)
def test_a_false_price_becomes_a_gap(factor, kind):
    prices = walk(1)
    prices[DAY] *= factor
    data = checked(prices)
    assert found(data) == [(kind, "2024-06-10")]
    assert data.prices["AAA"].dropna().tolist() == walk(1).drop(DAY).tolist()


def test_whole_numbers_are_prices_too():
    prices = (100 * walk(1)).astype(int)
    assert checked(prices).prices["AAA"].tolist() == prices.tolist()


def test_odd_rows_are_repaired_in_one_copy_of_the_table():
    clean = pd.DataFrame({f"T{n}": walk(n) for n in range(400)})
    again = pd.DataFrame({"T1": [-1.0], "T2": [clean.at[DAY, "T2"] * 1.001]}, [DAY])
    holiday = pd.DataFrame({"T3": [5.0]}, [pd.Timestamp("2024-12-25")])
    odd = pd.concat([clean, again, holiday]).sort_index(kind="stable").copy()
    odd.iloc[:5, 0] *= -1
    before, _ = odd.copy(), checked(walk(1))
    tracemalloc.start()
    data = checked(odd)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.5 * odd.to_numpy().nbytes
    pd.testing.assert_frame_equal(odd, before)
    clean.iloc[:5, 0], clean.at[DAY, "T2"] = np.nan, again.at[DAY, "T2"]
    np.testing.assert_array_equal(data.prices, clean)
    assert dict(zip(data.events["ticker"], data.events["kind"], strict=True)) == {
        "T0": "impossible price",
        "T1": "impossible price",
        "T2": "duplicate rows",
        "T3": "not a trading day",
    }


def test_the_true_price_between_two_spikes_stays():
    prices = walk(1)
    prices[pd.to_datetime(["2024-06-10", "2024-06-12"])] *= 100
    assert found(checked(prices)) == [("spike", "2024-06-10"), ("spike", "2024-06-12")]


def test_crashes_and_squeezes_are_marked_and_kept():
    crash, squeeze = with_jump(walk(1), 0.1), walk(2)
    squeeze[DAY] *= 2.35
    for prices in (crash, squeeze):
        data = checked(prices)
        assert data.prices["AAA"].tolist() == prices.tolist()
        assert found(data)[0] == ("large move", "2024-06-10")


def test_extra_rows_go_and_missing_days_become_gaps():
    extra = pd.Series([7.0, 8.0], pd.to_datetime(["2024-06-10", "2024-07-04"]))
    prices = pd.concat([extra, walk(1).drop(pd.Timestamp("2024-08-06"))]).sort_index(kind="stable")
    data = checked(prices)
    assert found(data) == [("duplicate rows", "2024-06-10"), ("not a trading day", "2024-07-04")]
    assert data.prices.index.equals(DAYS)
    assert data.prices["AAA"][DAY] == walk(1)[DAY]
    gaps = daily_returns(data.prices, data.events)["AAA"]["2024-08-05":"2024-08-08"].isna()
    assert gaps.tolist() == [False, True, True, False]


@pytest.mark.parametrize(
    ("now", "through"),
    [("2024-11-29 17:59", "2024-11-27"), ("2024-11-29 18:01", "2024-11-29")],
)
def test_a_day_counts_once_it_has_closed_even_early(now, through):
    data = checked(walk(1), now=pd.Timestamp(now, tz="UTC"))
    assert data.prices.index[-1] == pd.Timestamp(through)
    last_month = monthly_returns(data.prices, data.events).index[-1]
    assert str(last_month) == ("2024-11" if through == "2024-11-29" else "2024-10")


def thinly_traded():
    is_quiet = (np.random.default_rng(3).random(len(DAYS)) < 0.7) & (DAYS < DAY)
    return walk(1).mask(is_quiet).ffill()


def test_stale_days_stay_out_of_daily_returns():
    data = checked(thinly_traded())
    assert set(data.events["kind"]) == {"stale trading"}
    assert data.events["end"].max() < DAY
    returns = daily_returns(data.prices, data.events)["AAA"]
    assert (returns["2023-02":] == 0).sum() <= 0.05 * (thinly_traded().diff() == 0).sum()
    assert returns["2024-06-12":].notna().all()
    # A move after unchanged days holds their returns too, so what is kept is one day's each.
    kept = returns["2023-02":"2024-05"].dropna()
    np.testing.assert_allclose(kept, walk(1).pct_change()[kept.index])


@pytest.mark.parametrize("seed", range(5))
def test_cash_funds_and_low_prices_are_not_stale(seed):
    bills = pd.Series(91 + 0.003 * np.arange(len(DAYS)), DAYS).round(2)
    assert found(checked(bills, role="fund")) == []
    assert found(checked(pd.Series(1.0, DAYS), role="followed")) == []
    pennies = (walk(seed) / 100).round(2)
    assert (pennies.diff() == 0).mean() > 0.2
    assert found(checked(pennies)) == []


def test_later_prices_change_no_earlier_return():
    prices = with_jump(thinly_traded(), 0.4, pd.Timestamp("2023-05-01"))
    prices["2023-08-01"] *= 100
    whole = checked(prices)
    for cut in DAYS[30::47]:
        part = checked(prices[:cut])
        pd.testing.assert_frame_equal(
            daily_returns(part.prices, part.events),
            daily_returns(whole.prices, whole.events)[:cut],
            check_freq=False,
        )


def month_ends():
    return walk(1).groupby(DAYS.to_period("M")).tail(1)


@pytest.mark.parametrize("label", ["first", "calendar end", "last session"])
def test_monthly_prices_give_the_daily_prices_monthly_returns(label):
    ends = month_ends()
    months = ends.index.to_period("M")
    labels = {"first": months.start_time, "calendar end": months.end_time.normalize()}
    prices = ends.set_axis(labels.get(label, ends.index))
    event_row = pd.Series(np.nan, [pd.Timestamp("2024-02-07")])
    data = checked(through_a_file(pd.concat([prices, event_row]).sort_index()))
    assert data.prices.index.equals(ends.index)
    assert data.prices["AAA"].tolist() == ends.tolist()
    assert found(data) == []


def test_an_unfinished_monthly_bar_is_dropped():
    ends = month_ends()
    labelled = ends.set_axis(ends.index.to_period("M").start_time)
    early = pd.Timestamp("2025-06-20", tz="UTC")
    assert checked(through_a_file(labelled), now=early).prices.index[-1] == pd.Timestamp(
        "2025-05-30"
    )
    for finished in (labelled, ends[:-1]):
        saved_mid_month = through_a_file(pd.concat([finished, walk(1)[["2025-06-13"]]]))
        assert checked(saved_mid_month).prices.index[-1] == pd.Timestamp("2025-05-30")


def test_mid_month_prices_are_refused():
    ends = month_ends()
    with pytest.raises(LoadstoneError, match="mid-month"):
        through_a_file(ends.set_axis(ends.index - pd.Timedelta(days=15)))


def test_weekly_bars_move_to_the_day_of_their_close():
    fridays = walk(1)[:"2025-06-27"].groupby(lambda day: day.to_period("W")).tail(1)
    data = checked(through_a_file(fridays.set_axis(fridays.index.to_period("W").start_time)))
    assert data.prices.index.equals(fridays.index)


@pytest.mark.parametrize(
    "text",
    [
        "ticker,date,action,move,note\nAAA,2024-06-10,false move,+61%,A spin-off.\n",
        "My corrections\n\nAction;Symbol;Date\nFalse Move;aaa;10 Jun 2024\n;;\n",
    ],
)
def test_a_false_move_has_no_return_and_leaves_no_jump(tmp_path, text):
    (tmp_path / "corrections.csv").write_text(text)
    data = checked(with_jump(walk(1), 1.61), corrections=read_corrections(tmp_path))
    assert found(data) == [("false move", "2024-06-10")]
    assert data.prices["AAA"].pct_change().abs().max() < 0.1
    assert np.isnan(monthly_returns(data.prices, data.events).at[DAY.to_period("M"), "AAA"])
    returns = daily_returns(data.prices, data.events)["AAA"].dropna()
    np.testing.assert_allclose(returns, walk(1).pct_change().drop(DAY).dropna(), atol=1e-12)


def test_a_correction_lapses_once_the_source_is_mended(tmp_path):
    (tmp_path / "corrections.csv").write_text(
        "ticker,date,action,move\nAAA,2024-06-10,false move,61%"
    )
    assert found(checked(walk(1), corrections=read_corrections(tmp_path))) == []


def test_users_can_vouch_for_a_move_strike_a_price_and_overrule_the_shipped_list(tmp_path):
    rows = "AAA,2024-06-10,true move\nAAA,2024-09-04,bad price\nDHR,2016-07-05,true move"
    (tmp_path / "corrections.csv").write_text(f"ticker,date,action\n{rows}")
    corrections = read_corrections(tmp_path)
    data = checked(with_jump(walk(1), 1.8), corrections=corrections)
    assert found(data) == [("true move", "2024-06-10"), ("bad price", "2024-09-04")]
    assert data.prices["AAA"].isna().sum() == 1
    assert [each.action for each in corrections if each.ticker == "DHR"] == ["true move"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("AAA,2024-06-10,delete,", "Row 2"),
        ("AAA,2024-06-10,false move,61", "Row 2"),
        ("AAA,,false move,", "Row 2"),
        ("AAA,03/04/2024,false move,", "YYYY-MM-DD"),
    ],
)
def test_a_bad_correction_is_named(tmp_path, row, cause):
    (tmp_path / "corrections.csv").write_text(f"ticker,date,action,move\n{row}\n")
    with pytest.raises(LoadstoneError, match=cause):
        read_corrections(tmp_path)


@pytest.mark.parametrize(("growth", "n_marked"), [(1.49, 0), (1.51, 1), (0.51, 0), (0.49, 1)])
def test_a_move_is_marked_once_it_is_over_half(growth, n_marked):
    prices = walk(1)
    prices[DAY:] *= growth / (1 + prices.pct_change()[DAY])
    assert checked(prices).events["kind"].tolist() == ["large move"] * n_marked
