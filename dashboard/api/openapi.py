"""The OpenAPI description, derived from the table of questions so that it cannot drift."""

from collections.abc import Iterator
from dataclasses import fields
from functools import cache
from inspect import getdoc
from typing import Any, get_type_hints

import pandas as pd
from pydantic import TypeAdapter
from pydantic.fields import FieldInfo

from loadstone.data.provenance import About
from loadstone.display.export import FORMATS, INLINED
from loadstone.display.measures import MEASURES, TEXT
from loadstone.questions import QUESTIONS, Question
from loadstone.version import __version__

Schema = dict[str, Any]

PREFIX = "/api/v1/"
COMMON = {
    "format": "The same as ending the path in .json, .csv, .xlsx, .parquet or .html.",
    "table": "One of the answer's tables, in place of the whole answer or its main table.",
    "headings": "fields, or labels to head a workbook with the pages' words.",
    "snapshot": "A snapshot's id, to keep several requests on the same data.",
}
_TEXT, _NUMBER = {"type": "string"}, {"type": ["number", "null"]}
_ROW = {"$ref": "#/components/schemas/Row"}
_ROWS = {"type": "array", "items": _ROW}
_ERROR = {"type": "object", "properties": {"error": _TEXT}, "required": ["error"]}
_FAILURES = {
    "400": "A parameter or the body makes no sense.",
    "404": "No such ticker.",
    "410": "That snapshot is no longer kept.",
    "422": "The data cannot answer this; the error says what is missing.",
    "503": "There is no data yet.",
}


@cache
def description() -> Schema:
    answers = {each.answer.__name__: _answer(each) for each in QUESTIONS.values()}
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Loadstone",
            "version": __version__,
            "description": "Read-only. Returns are decimals, and a missing value is null.",
        },
        "paths": dict(path for each in QUESTIONS.values() for path in _paths(each)),
        "components": {"schemas": {**answers, "Row": _row(), "About": _about()}},
    }


@cache
def parameters(question: Question) -> dict[str, Schema]:
    """The options that an address may give. None of them opens a file on the server."""
    declared = question.options.model_fields
    return {
        name: {**rule.schema, "description": declared[name].description}
        | ({"default": declared[name].default} if _has_default(declared[name]) else {})
        for name, rule in question.options.rules().items()
        if rule.schema and name != question.subject
    }


def _has_default(option: FieldInfo) -> bool:
    return not option.is_required() and option.default not in (None, ())


def _paths(question: Question) -> Iterator[tuple[str, Schema]]:
    path, subject = PREFIX + question.name, question.subject
    if subject is None:
        yield path, {"get": _operation(question)}
        return
    rule = question.options.rules()[subject]
    if rule.takes_files:
        kinds = ["application/octet-stream", *([] if rule.schema else ["application/json"])]
        body = {"required": True, "content": {kind: {} for kind in kinds}}
        yield path, {"post": _operation(question, "post_") | {"requestBody": body}}
    if rule.schema:
        operation, in_path = _operation(question), {"name": subject, "in": "path", "required": True}
        operation["parameters"].insert(0, in_path | {"schema": _TEXT})
        yield f"{path}/{{{subject}}}", {"get": operation}


def _operation(question: Question, prefix: str = "") -> Schema:
    common = {name: _TEXT | {"description": meaning} for name, meaning in COMMON.items()}
    needed = [name for name, each in question.options.model_fields.items() if each.is_required()]
    whole = {"$ref": f"#/components/schemas/{question.answer.__name__}"}
    content: Schema = {kind: {} for kind in FORMATS.values()}
    content["application/json"] = {"schema": {"anyOf": [whole, _ROWS]}}
    failures = {
        status: {"description": meaning, "content": {"application/json": {"schema": _ERROR}}}
        for status, meaning in _FAILURES.items()
    }
    return {
        "operationId": prefix + question.method,
        "summary": getdoc(question.function),
        "parameters": [
            {"name": name, "in": "query", "required": name in needed, "schema": schema}
            for name, schema in (parameters(question) | common).items()
        ],
        "responses": {
            "200": {"description": "The answer, or the rows of one table.", "content": content},
            "304": {"description": "Unchanged since the ETag in If-None-Match."},
            **failures,
        },
    }


def _answer(question: Question) -> Schema:
    if question.answer.is_table:
        return _ROWS
    kinds, names = get_type_hints(question.answer), question.answer.exported()
    figures = {name: _described(name, _figure(kinds[name])) for name in names if name != INLINED}
    figures |= {
        "headline": _TEXT,
        "notes": {"type": "array", "items": _TEXT},
        "readings": {"type": "object", "additionalProperties": _TEXT},
        "about": {"$ref": "#/components/schemas/About"},
    }
    # An answer's `estimates` stand beside its figures, and are the cells of a row.
    others = {"properties": _row()["properties"] | figures} if INLINED in names else {}
    whole = {"type": "object", "properties": figures, "required": list(figures)}
    return whole | others | {"additionalProperties": False}


def _figure(kind: Any) -> Schema:
    shapes = {pd.DataFrame: _ROWS, pd.Series: {"type": "object", "additionalProperties": _NUMBER}}
    return shapes.get(kind) or TypeAdapter(kind | None if kind is float else kind).json_schema()


def _row() -> Schema:
    """Any table's row. A column that the data names, such as a ticker's, holds numbers."""
    tables = {
        each.name
        for q in QUESTIONS.values()
        for each in fields(q.answer)
        if each.type in (pd.DataFrame, pd.Series)
    }
    cells = {
        name: _described(
            name, {"type": ["string", "boolean", "null"]} if each.unit is TEXT else _NUMBER
        )
        for name, each in MEASURES.items()
        if name not in tables
    }
    return {"type": "object", "properties": cells, "additionalProperties": _NUMBER}


def _about() -> Schema:
    kinds = get_type_hints(About).items()
    facts = {name: TypeAdapter(kind).json_schema() for name, kind in kinds}
    return {"type": "object", "properties": facts, "additionalProperties": False}


def _described(name: str, schema: Schema) -> Schema:
    return schema | {"title": MEASURES[name].label, "description": MEASURES[name].explanation}
