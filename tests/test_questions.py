"""What holds for every question in the table, whichever way it is asked."""

import inspect
import io
import re
from urllib.parse import urlencode

import jsonschema
import pandas as pd
import pytest

import loadstone
from dashboard.api.openapi import parameters
from dashboard.app import create_app
from loadstone import Market
from loadstone.display.export import render
from loadstone.display.measures import measure
from loadstone.display.text import flat
from loadstone.errors import InvalidInputError
from loadstone.questions import QUESTIONS
from loadstone.store.store import Store
from tests.support.commands import run_command

HOLDINGS = "AX1 $6000\nSIMS3 $2000\nHX2 -$1500\nQZQZ $40\ncash $900"
ASKED = {
    "stock": {"ticker": "AX1"},
    "history": {"ticker": "AX1"},
    "prices": {"ticker": "AX1", "vs": "BX1"},
    "cost-of-equity": {"ticker": "AX1"},
    "exposures": {"ticker": "AX1"},
    "fund": {"ticker": "AX1"},
    "clone": {"original": "AX1"},
    "residualize": {"series": "AX1", "on": "SIMS1"},
    "backtest/factors": {"since": "2026-02"},
    "overlap": {"explain": "AX1"},
    "compare": {"first": "AX1", "second": HOLDINGS},
    "portfolio": {"holdings": HOLDINGS, "shock": "market -5%, oil +9%"},
}
OTHER_SETTINGS = {
    "model": "ff6",
    "months": 26,
    "end": "2025-09",
    "frequency": "daily",
    "errors": "newey-west",
    "universe": "current",
}
every_question = pytest.mark.parametrize("name", QUESTIONS)


@pytest.fixture(scope="module")
def market(data_folder):
    return loadstone.open(data_folder)


@pytest.fixture(scope="module")
def client(data_folder):
    return create_app(Store.to_read(data_folder)).server.test_client()


def ask(market, name, **options):
    return getattr(market, QUESTIONS[name].method)(**ASKED.get(name, {}) | options)


def variants(name):
    """The defaults, and every setting that the question takes changed at once."""
    taken = QUESTIONS[name].options.model_fields
    return [{}, {each: value for each, value in OTHER_SETTINGS.items() if each in taken}]


@every_question
def test_the_method_command_and_route_take_the_declared_options(name, capsys, monkeypatch):
    question, method = QUESTIONS[name], getattr(Market, QUESTIONS[name].method)
    declared = set(question.options.model_fields)
    assert set(inspect.signature(method).parameters) == {"self", *declared}
    assert inspect.signature(method).return_annotation is question.answer
    for option, field in question.options.model_fields.items():
        assert f"{option}\n    {field.description}" in method.__doc__
    monkeypatch.setenv("COLUMNS", "300")
    helped = run_command(capsys, *name.split("/"), "--help").out.partition("Options")[2]
    flags = {each.replace("-", "_") for each in re.findall(r"│ +--([a-z-]+)", helped)}
    assert flags - {"data", "format", "output", "table", "help"} == declared - {*question.arguments}
    assert declared - set(parameters(question)) <= {question.subject, "factors"}


@every_question
def test_a_setting_that_is_not_used_is_refused(name, market, client, capsys, data_folder):
    for option in OTHER_SETTINGS.keys() - QUESTIONS[name].options.model_fields.keys():
        value = OTHER_SETTINGS[option]
        with pytest.raises(InvalidInputError, match=f"does not use the '{option}' option"):
            ask(market, name, **{option: value})
        assert request(client, name, {option: value}).status_code == 400
        outcome = run_command(capsys, *name.split("/"), f"--{option}={value}")
        assert (outcome.status, f"--{option}" in outcome.err) == (2, True)


@every_question
def test_a_setting_that_is_taken_changes_the_figures(name, market):
    def figures(**options):
        answer = ask(market, name, **options)
        return repr(answer.figures()), [each.to_csv() for each in answer.tables().values()]

    taken = variants(name)[1]
    # Before the latest month the stocks are those of the time; French has two versions of SMB.
    usual = {"end": "2024-12"} if "end" in taken else {}
    usual |= {"on": "smb"} if name == "residualize" else {}
    for option, value in taken.items():
        assert figures(**usual | {option: value}) != figures(**usual), option


def request(client, name, options):
    given = ASKED.get(name, {}) | options
    subject = given.pop(QUESTIONS[name].subject, None)
    if name == "portfolio":
        return client.post(f"/api/v1/portfolio?{urlencode(given)}", data=subject)
    return client.get(f"/api/v1/{'/'.join(filter(None, [name, subject]))}?{urlencode(given)}")


@every_question
def test_every_reply_fits_its_schema(name, client, market):
    description = client.get("/api/v1/openapi.json").json
    schemas = description["components"]["schemas"]

    def check(reply, schema):
        assert reply.status_code == 200
        jsonschema.validate(reply.json, schema | {"components": description["components"]})

    for options in variants(name):
        check(request(client, name, options), schemas[QUESTIONS[name].answer.__name__])
    for table in ask(market, name).tables(every=True):
        rows = {"type": "array", "maxItems": 10**4, "prefixItems": [schemas["Row"]] * 3}
        check(request(client, name, {"table": table}), rows)


def test_the_schemas_would_notice_a_wrong_reply(client):
    components = client.get("/api/v1/openapi.json").json["components"]
    schema, reply = components["schemas"]["Summary"], client.get("/api/v1/summary").json
    for wrong in ({"n_stocks": "66"}, {"extra": 1}, {"sectors": [{"beta": "high"}]}):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(reply | wrong, schema | {"components": components})


@every_question
def test_every_exported_field_has_a_measure(name, market):
    for options in variants(name):
        answer = ask(market, name, **options)
        tables = answer.tables(every=True)
        names = {*answer.figures(), *tables, *(c for each in tables.values() for c in flat(each))}
        for figure, value in answer.figures().items():
            if isinstance(value, pd.Series) and not measure(figure).is_split:
                names |= set(value.index)
        assert not names - answer.measures.keys()


def test_an_unknown_measure_is_an_error():
    with pytest.raises(KeyError):
        measure("alpha_anual")


def spoil(value):
    if isinstance(value, pd.DataFrame | pd.Series) and value.size:
        value.iloc[0] = value.iloc[-1]
        for column in value.select_dtypes("float") if value.ndim == 2 else ():
            value[column] *= 100
        value.index.name = "spoilt"
    elif isinstance(value, dict | list):
        value.clear()
    elif hasattr(value, "__dataclass_fields__"):
        for each in vars(value).values():
            spoil(each)


def test_changing_an_answer_changes_no_later_one(data_folder):
    market = loadstone.open(data_folder)

    def everything():
        answers = [ask(market, name) for name in QUESTIONS]
        tables = [market.loadings(), market.returns(), market.factor_returns(), market.covariance()]
        frames = [*tables, *(each for one in answers for each in one.tables(every=True).values())]
        seen = [render(each, "json") for each in answers], [each.to_csv() for each in frames]
        return seen, [*answers, *tables]

    before, results = everything()
    for each in results:
        spoil(each)
    assert everything()[0] == before


@every_question
def test_a_labelled_workbook_has_the_same_numbers_and_no_field_names(market, name):
    answer = ask(market, name)
    plain, labelled = (
        pd.read_excel(io.BytesIO(content), None, header=None, engine="openpyxl")
        for content in (render(answer, "xlsx"), render(answer, "xlsx", is_labelled=True))
    )
    for fields, (title, sheet) in zip(plain.values(), labelled.items(), strict=True):
        is_text = sheet.map(lambda cell: isinstance(cell, str))
        assert sheet.mask(is_text).equals(fields.mask(is_text))
        headings = sheet[0] if title in ("Figures", "About") else sheet.iloc[0]
        assert [each for each in [title, *headings.dropna()] if "_" in each] == []


@pytest.mark.parametrize(
    "name", [name for name, each in QUESTIONS.items() if "frequency" in each.options.model_fields]
)
def test_a_question_that_takes_a_frequency_takes_weekly(market, name):
    answer = QUESTIONS[name].ask(market.dataset, ASKED.get(name, {}) | {"frequency": "weekly"})
    assert answer.about["frequency"] == "weekly"
    assert "nan" not in answer.headline
    assert render(answer, "xlsx")
