"""Members come, go and change symbols, and old symbols pass to other companies."""

import pandas as pd
import pytest

from pipeline.sources.live.symbols import is_same_company
from tests.pipeline.replay import Listing, events_of, member_rows, walk


def spells_of(report, ticker):
    spells = report.snapshot.data.membership
    own = spells[spells["ticker"] == ticker]
    return [(str(spell.start)[:10], str(spell.end)[:10]) for spell in own.itertuples()]


def swap(internet, leaver, joiner, added):
    stayers = internet.members[internet.members["Symbol"] != leaver]
    internet.members = pd.concat(
        [stayers, member_rows([joiner], added, 5000 + len(added + leaver))]
    )
    internet.listings[joiner] = Listing(walk(50), f"{joiner}ware Inc.")


def test_a_former_members_symbol_is_trusted_only_while_it_is_theirs(
    night, internet, packaged_history
):
    holders = {
        "OLD": Listing(walk(21), "Oldfield Corporation"),
        "IPO": Listing(walk(22)["2024-09":], "Oldfield Corporation"),
        "REN": Listing(walk(23), "Renamed Rockets, Inc."),
        "ETF": Listing(walk(24), "Oldfield Bond ETF", "ETF"),
    }
    internet.listings |= holders
    packaged_history += [(t, "Oldfield", "2010-01-04", "2024-06-24") for t in [*holders, "GONE"]]
    report = night()
    data = report.snapshot.data
    assert data.securities.index[data.securities["role"] == "former"].tolist() == ["OLD"]
    assert not {"IPO", "REN", "ETF", "GONE"} & set(data.prices)
    assert spells_of(report, "GONE") == [("2010-01-04", "2024-06-24")]
    assert report.snapshot.manifest.details.n_modelled == 10

    internet.next_night()
    night()
    assert "OLD" in internet.charts_asked()
    assert not any("GONE" in url or "REN" in url for url in internet.asked)


@pytest.mark.parametrize(
    ("ticker", "then", "now", "first_priced", "is_same"),
    [
        ("M", "Macy's", "Macy's, Inc.", "2006-01-03", True),
        ("NYT", "New York Times", "The New York Times Company", "2006-01-03", True),
        ("FRC", "First Republic Bank", "First Resource Bancorp", "2006-01-03", False),
        ("SUN", "Sunoco", "Sunoco LP", "2012-09-20", False),
        ("BBBY", "Bed Bath & Beyond", "Bed Bath & Beyond, Inc.", "2006-01-03", False),
        ("M", "Macy's", "", "2006-01-03", False),
    ],
)
def test_the_same_company_has_the_name_and_the_history(ticker, then, now, first_priced, is_same):
    start, end = pd.Timestamp("1976-07-01"), pd.Timestamp("2012-10-10")
    spell = pd.Series({"ticker": ticker, "name": then, "start": start, "end": end})
    assert is_same_company(spell, now, pd.Timestamp(first_priced)) == is_same


def test_a_leaver_keeps_its_history_whatever_becomes_of_its_symbol(night, internet):
    night()
    internet.next_night()
    swap(internet, "AAA", "NEW", "2025-03-12")
    report = night()
    own = report.snapshot.data.prices["AAA"].dropna()
    assert spells_of(report, "AAA") == [("2001-05-01", "2025-03-12")]
    assert spells_of(report, "NEW") == [("2025-03-12", "NaT")]
    assert report.snapshot.data.securities.loc["AAA", ["role", "industry"]].tolist() == [
        "former",
        "Machinery",
    ]
    changes = report.snapshot.manifest.details.changes
    assert (list(changes.joined), list(changes.left)) == (["NEW"], ["AAA"])

    internet.next_night()
    internet.listings["AAA"] = Listing(walk(60), "AAAware Inc.")
    report = night()
    assert report.snapshot.data.prices["AAA"].dropna().tolist() == own.tolist()
    assert "another company" in events_of(report, "AAA")["detail"].item()

    internet.next_night()
    swap(internet, "BBB", "AAA", "2025-03-14")
    for report in (night(), night()):
        assert report.snapshot.data.prices["AAA-2025"].dropna().tolist() == own.tolist()
        assert report.snapshot.data.prices["AAA"].iloc[0] == walk(50).iloc[0]
        assert spells_of(report, "AAA-2025") == [("2001-05-01", "2025-03-12")]
        assert spells_of(report, "AAA") == [("2025-03-14", "NaT")]


def test_a_new_symbol_is_not_a_new_member(night, internet):
    night()
    internet.members = internet.members.replace({"Symbol": {"AAA": "ZZZ"}})
    internet.listings["ZZZ"] = internet.listings.pop("AAA")
    report = night()
    assert spells_of(report, "ZZZ") == [("2001-05-01", "NaT")]
    assert spells_of(report, "AAA") == []
    assert "AAA" not in report.snapshot.data.prices


def test_a_member_missing_from_one_nights_list_never_left(night, internet):
    whole = internet.members
    internet.members = whole[1:]
    night()
    internet.next_night()
    internet.members = whole
    report = night()
    assert spells_of(report, "AAA") == [("2001-05-01", "NaT")]
    assert report.snapshot.manifest.details.n_modelled == 10


def test_a_copy_of_the_list_that_stopped_updating_undoes_nothing(night, internet):
    internet.copy_of_members = internet.members
    swap(internet, "AAA", "NEW", "2025-03-03")
    night()
    internet.faults["wikipedia"] = (403, b"")
    report = night()
    assert "NEW" in report.snapshot.tables["carhart"].index
    assert any("out of date" in line for line in report.summary)


def test_a_joiner_that_yahoo_lacks_does_not_inherit_its_symbols_history(
    night, internet, packaged_history
):
    packaged_history.append(("OLD", "Oldfield", "2010-01-04", "2025-01-24"))
    internet.listings["OLD"] = Listing(walk(21)[:"2025-01-23"], "Oldfield Corporation")
    night()
    swap(internet, "AAA", "OLD", "2025-03-11")
    del internet.listings["OLD"]
    report = night()
    assert report.snapshot.manifest.excluded["OLD"].startswith("no prices")
    assert report.snapshot.data.prices["OLD-2025"].last_valid_index() == pd.Timestamp("2025-01-23")


@pytest.mark.parametrize(
    "cell", ["AAA (Previously PKI)", "AAA[4]", "NYSE: AAA", "AAA |", "\u200bAAA\u00a0", "AAA*"]
)
def test_an_odd_cell_still_names_its_member(night, internet, cell):
    internet.members = internet.members.replace({"Symbol": {"AAA": cell}})
    internet.members = internet.members.rename(columns={"Symbol": "Symbol[1]"})
    report = night()
    assert spells_of(report, "AAA") == [("2001-05-01", "NaT")]
    assert report.snapshot.manifest.details.sources["Constituents"].problem is None


def test_a_row_with_no_symbol_is_known_by_its_name_or_else_reported(night, internet):
    night()
    rows = internet.members.replace({"Symbol": {"AAA": "—", "BBB": "N/A"}})
    internet.members = pd.concat([rows, member_rows(["?"], "2025-03-12", 77)])
    report = night()
    assert spells_of(report, "AAA") == spells_of(report, "BBB") == [("2001-05-01", "NaT")]
    assert any("no symbol for ?ware Inc." in line for line in report.summary)


@pytest.mark.parametrize("new_key", [1000, 9999], ids=["same SEC key", "new SEC key"])
@pytest.mark.parametrize("between", ["neither", "both"])
def test_a_rename_over_several_nights_counts_the_company_once(night, internet, between, new_key):
    night()
    old, rest = internet.members[:1], internet.members[1:]
    new = old.assign(Symbol="ZZZ", Security="AAAware Skydance", CIK=new_key)
    internet.listings["ZZZ"] = internet.listings["AAA"]
    for rows in [[rest] if between == "neither" else [new, old, rest]] * 2 + [[new, rest]]:
        internet.next_night()
        internet.members = pd.concat(rows)
        report = night()
        assert len(report.snapshot.data.membership) == 10
    assert spells_of(report, "ZZZ") == [("2001-05-01", "NaT")]
    assert "AAA" not in report.snapshot.data.prices


def test_a_new_share_class_and_a_spin_off_are_no_renames(night, internet):
    night()
    first = internet.members[:1]
    joiners = [
        first.assign(Symbol="AAC", Security="AAAware Inc. (Class C)"),
        member_rows(["SPUN"], "2025-03-12", 77).assign(Security="BBBware Health"),
    ]
    internet.members = pd.concat([*joiners, internet.members.drop(index=1)])
    internet.listings |= {"AAC": Listing(walk(31), "AAAware"), "SPUN": Listing(walk(32), "Health")}
    internet.next_night()
    report = night()
    assert {"AAA", "AAC", "SPUN"} <= set(report.snapshot.tables["carhart"].index)
    assert spells_of(report, "BBB") == [("2001-05-01", "2025-03-12")]


@pytest.mark.parametrize("refused", ["wikipedia", "github"])
def test_a_first_run_mends_a_stale_list_from_the_packaged_history(
    night, internet, packaged_history, refused
):
    packaged_history[0] = ("AAA", "AAAware Inc.", "2001-05-01", "2025-01-21")
    packaged_history[1] = ("BBX", "Bexley", "2011-02-03", None)
    packaged_history.append(("NEW", "NEWware Inc.", "2025-01-21", None))
    internet.members.loc[1, "Date added"] = "2011-02-03"
    internet.listings |= {"NEW": Listing(walk(50), "NEWware"), "BBX": internet.listings.pop("BBB")}
    internet.faults[refused] = (403, b"")
    report = night()
    assert spells_of(report, "AAA") == [("2001-05-01", "2025-01-21")]
    assert spells_of(report, "NEW") == [("2025-01-21", "NaT")]
    assert spells_of(report, "BBB") == []
    assert report.snapshot.data.securities.at["BBX", "industry"] == "Machinery"
    assert any("out of date" in line for line in report.summary)


def test_a_copy_that_has_long_been_unchanged_is_dated_by_its_last_change(night, internet):
    internet.faults["wikipedia"] = (403, b"")
    assert night().snapshot.manifest.details.sources["Constituents"].fetched[:10] == "2001-05-01"
