"""From the factors that a user brings, in a file, a folder or a table, to a question's settings."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from loadstone.data.factors import (
    CARHART,
    FACTOR_COLUMNS,
    FACTORS,
    MODELS,
    OWN,
    SMB,
    SMB5,
    OwnFactors,
)
from loadstone.data.frequency import MONTHLY
from loadstone.display.measures.own import measures_of, own_factor
from loadstone.errors import InvalidInputError
from loadstone.options import Options
from loadstone.readers.french import read_own_factors

MOST_OWN = 20


def with_own_factors(given: Mapping[str, Any], takes: type[Options]) -> dict[str, Any]:
    """The options with their factors read, and the model and frequency that those imply."""
    source = given.get("factors")
    is_blank = source is None or (isinstance(source, str) and not source)
    if is_blank or "factors" not in takes.model_fields:
        return dict(given)
    if not isinstance(source, str | Path | bytes | pd.Series | pd.DataFrame):
        raise InvalidInputError("Give your factors as a file, a folder or a pandas table.")
    own = _read(source := Path(source) if isinstance(source, str) else source)
    # A folder holds French's files for several models, where a file is one model.
    is_one_model = own.has_market and not (isinstance(source, Path) and source.is_dir())
    implied = {"model": _model_of(own) if is_one_model else CARHART}
    if MONTHLY.name not in own.tables and "frequency" in takes.model_fields:
        implied["frequency"] = next(iter(own.tables))
    unset = {name: value for name, value in implied.items() if not given.get(name)}
    return {**given, **unset, "factors": own}


def _model_of(own: OwnFactors) -> str:
    """The built-in model that the columns under French's names make up, if there is one."""
    french = {each.loading for each in own.factors if each.file}
    is_alone = len(french) == 1 < len(own.factors)
    same = (name for name, model in MODELS.items() if set(model.loadings) == french)
    return OWN if is_alone else next(same, OWN)


def _read(source: Path | bytes | pd.Series | pd.DataFrame) -> OwnFactors:
    files = list(read_own_factors(source).values())
    columns = list(dict.fromkeys(name for file in files for name in file.table))
    headers = [name for name in columns if name not in FACTOR_COLUMNS]
    if len(headers) > MOST_OWN:
        raise InvalidInputError(f"A model takes {MOST_OWN} of your own factors at most.")
    others = {header: own_factor(header) for header in headers}
    names = {header: each.column for header, each in others.items()}
    figures = [name for each in others.values() for name in measures_of(each)]
    if len(set(figures)) < len(figures):
        raise InvalidInputError("Two of your factors have almost the same name: rename one.")
    tables = {each.frequency: _with_both_sizes(each.table.rename(columns=names)) for each in files}
    digest = hashlib.sha256()
    for table in tables.values():
        digest.update(
            f"{list(table)}".encode() + pd.util.hash_pandas_object(table).to_numpy().tobytes()
        )
    factors = (*(each for each in FACTORS if each.column in columns), *others.values())
    ordered = {each.loading: each for each in factors}
    understood = " ".join(
        f"{file.name}: {file.frequency} {', '.join(file.table)}, "
        f"{file.table.index[0]!s:.10} to {file.table.index[-1]!s:.10}."
        for file in files
    )
    return OwnFactors(
        tuple(ordered.values()), digest.hexdigest(), tables, files[0].vintage, understood
    )


def _with_both_sizes(table: pd.DataFrame) -> pd.DataFrame:
    """French has two versions of SMB. A user who brings one means it for every model."""
    sizes = table.filter([SMB.column, SMB5.column])
    if len(sizes.columns) != 1:
        return table
    return table.assign(**dict.fromkeys((SMB.column, SMB5.column), sizes.iloc[:, 0]))
