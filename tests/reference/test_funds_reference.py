"""Real funds: their clones, and the models that suit them."""

import pandas as pd

from loadstone.research.fund.style import PRESETS
from loadstone.stats.style import style_weights

# Those that pick their holdings, or follow a rule of their own: an index fund would be too easy.
ACTIVE = """FDGRX VWUSX SGENX AQMNX ARKK JEPI JEPQ QYLD CGDV CGGR AVUV AVUS AVDV DFAC DFAT DFAS DFSV
DFUV COWZ MOAT RPV RPG PRF FNDX FNDA FNDF DGRW BOND DBMF"""


def test_clones_track_the_following_year_better_than_the_broad_styles(with_funds):
    weekly, rows = with_funds.returns("weekly"), []
    styles = weekly[list(PRESETS["broad"].funds)]
    for ticker in ACTIVE.split():
        for year in range(2015, 2025):
            known = weekly[ticker].loc[: str(year)].tail(104)
            if known.isna().any():
                continue
            clone, later = with_funds.clone(ticker, end=f"{year}-12"), weekly.loc[str(year + 1)]
            mixes = clone.weights, style_weights(known, styles.loc[known.index])
            errors = [(later[ticker] - later[m.index] @ m).std() * 52**0.5 for m in mixes]
            rows.append([*errors, clone.tracking_error_annual, clone.tracking_error_fitted])
    errors = pd.DataFrame(rows, columns=["clone", "styles", "quoted", "fitted"])
    shares = errors.rdiv(errors["clone"], axis=0).median()
    print(len(errors), errors.median(), shares, sep="\n")
    assert len(errors) > 150
    assert errors["clone"].median() < 0.92 * errors["styles"].median()
    assert shares["styles"] < 0.92
    assert 0.9 < shares["quoted"] < 1.05 < shares["fitted"]
