"""Files as people save them, for the readers' tests."""

import io
from pathlib import Path

import openpyxl

UPLOADS = Path(__file__).parents[1] / "loadstone" / "readers" / "uploads"

_FRENCH_NAMES = {"mkt": "Mkt-RF", "wml": "Mom   ", "smb5": "SMB"}
FRENCH_FILES = {
    "F-F_Research_Data_Factors": ["mkt", "smb", "hml", "rf"],
    "F-F_Research_Data_5_Factors_2x3": ["mkt", "smb5", "hml", "rmw", "cma", "rf"],
    "F-F_Momentum_Factor": ["wml"],
}


def workbook(*sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content := io.BytesIO())
    return content.getvalue()


def french_text(table, vintage="202605"):
    """Laid out as French publishes: notes, the table in percent, annual figures, a copyright."""
    header = "," + ",".join(_FRENCH_NAMES.get(name, name.upper()) for name in table)
    rows = [
        str(period)[:10].replace("-", "") + "".join(f",{100 * value:14.9f}" for value in values)
        for period, values in zip(table.index, table.to_numpy(), strict=True)
    ]
    annual = [" Annual Factors: January-December ", header, "  2020" + ",   1.00" * table.shape[1]]
    notes = [f"This file was created using the {vintage} CRSP database.", "Notes, with a comma."]
    return "\r\n".join([*notes, "", header, *rows, "", *annual, "", "Copyright 2026", ""])


def write_french(folder, monthly, daily=None):
    folder.mkdir(exist_ok=True)
    for name, columns in FRENCH_FILES.items():
        (folder / f"{name}.csv").write_text(french_text(monthly[columns]), newline="")
        if daily is not None:
            (folder / f"{name}_daily.CSV").write_text(french_text(daily[columns]), newline="")
    return folder


def write_market(folder, data):
    """A user's folder of market data, with the members alone."""
    members = data.securities.index[data.securities["role"] == "member"]
    folder.mkdir(exist_ok=True)
    (folder / "constituents.csv").write_text("\n".join(["Symbol", *members, ""]))
    data.prices[members].to_csv(folder / "prices.csv", float_format="%.4f")
    write_french(folder / "french", data.factors_monthly)
    return folder
