"""The membership table's word on what a company of the fund's was called."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import pandas as pd

from pipeline.company_names import are_named_alike, name_words
from pipeline.index_fund.holding import Holding
from pipeline.index_fund.spellings import bare_symbol, with_stems


class Spell(NamedTuple):
    ticker: str
    name: str
    sector: str
    first: int
    """The month of joining, as an ordinal. `last` is that of leaving."""
    last: int

    def ends_with(self, company: Holding) -> bool:
        return 0 <= self.last - max(company.months) <= 1


def listed_spells(
    companies: Sequence[Holding], membership: pd.DataFrame | None
) -> dict[Holding, Spell]:
    """The spell of each company that has no ticker yet, where two signs point to one.

    The signs are the symbol, the name, and the month of leaving.
    """
    spells = _spells(membership)
    by_symbol, by_word = defaultdict(list), defaultdict(list)
    spelled: dict[str, set[int]] = {}
    for company in companies:
        for symbol in company.symbols:
            spelled[symbol] = spelled.get(symbol, set()) | company.months
    for spell in spells:
        by_symbol[bare_symbol(spell.ticker)].append(spell)
        by_word["".join(name_words(spell.name)[:1])].append(spell)
    found, priced = {}, {company.ticker for company in companies}
    for company in (each for each in companies if each.ticker is None):
        words = [name_words(name) for name in company.names]
        symbols = [stem for symbol in company.symbols for stem in with_stems(symbol)]
        candidates = [spell for symbol in symbols for spell in by_symbol[symbol]]
        # A symbol that another company had in the same months is not this one's, whatever the name.
        candidates += [
            spell
            for own in words
            for spell in by_word["".join(own[:1])]
            if company.months.isdisjoint(spelled.get(bare_symbol(spell.ticker), ()))
        ]
        signs = {
            spell: (
                spell.ends_with(company),
                bare_symbol(spell.ticker) in symbols,
                any(are_named_alike(own, name_words(spell.name)) for own in words),
            )
            for spell in candidates
            if spell.first <= max(company.months) + 1 and spell.last >= min(company.months)
            if spell.ticker not in priced or spell.ends_with(company)
        }
        if likely := [spell for spell in signs if sum(signs[spell]) >= 2]:
            found[company] = max(likely, key=lambda spell: (sum(signs[spell]), signs[spell]))
    taken = [*filter(None, priced), *(spell.ticker for spell in found.values())]
    claimed = spelled.keys() | set(map(bare_symbol, taken))
    unclaimed = [spell for spell in spells if bare_symbol(spell.ticker) not in claimed]
    nameless = [each for each in companies if each.ticker is None and each not in found]
    return found | _by_elimination(nameless, unclaimed)


def _by_elimination(companies: Collection[Holding], spells: list[Spell]) -> dict[Holding, Spell]:
    """The fund may know a company only by a later name and symbol."""
    pairs = [(each, spell) for each in companies for spell in spells if spell.ends_with(each)]
    return {
        company: spell
        for company, spell in pairs
        if sum(company is other or spell is theirs for other, theirs in pairs) == 1
    }


def _spells(membership: pd.DataFrame | None) -> list[Spell]:
    if membership is None:
        return []
    real = membership[~(membership["end"] <= membership["start"])]
    first = real["start"].fillna(pd.Timestamp("1900")).dt.to_period("M").array.asi8
    last = real["end"].fillna(pd.Timestamp("2200")).dt.to_period("M").array.asi8
    return list(map(Spell, real["ticker"], real["name"], real["sector"], first, last))
