"""From a request to its reply: the route, its parameters, the status and the ETag."""

import hashlib
import re
from collections.abc import Callable
from typing import Any

from flask import Flask, Response, abort, jsonify, request
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException

from dashboard.api.openapi import COMMON, PREFIX, description, parameters
from dashboard.api.shown import Shown, only
from dashboard.http import MAX_REQUEST_BYTES
from dashboard.library import Library
from dashboard.view_cache import revision
from loadstone.data.dataset import Dataset
from loadstone.data.provenance import staleness
from loadstone.display.export import FORMATS, render
from loadstone.errors import InvalidInputError, LoadstoneError, UnknownTickerError
from loadstone.options import Rule, choice
from loadstone.questions import QUESTIONS, Question
from loadstone.readers.options import HOLDINGS, UPLOAD

_ENDING = re.compile(r"(.*?)(?:\.(json|csv|xlsx|parquet|html))?", re.DOTALL)


def register(server: Flask, library: Library) -> None:
    @server.get(PREFIX)
    @server.get(f"{PREFIX}openapi.json")
    def openapi() -> Response:
        return jsonify(description())

    @server.route(f"{PREFIX}<path:path>", methods=["GET", "POST"])
    def answer(path: str) -> Response | tuple[Response, int]:
        return _or_refusal(_reply, library, path)

    @server.post(f"/shown{PREFIX}<path:path>")
    def shown_rows(path: str) -> Response | tuple[Response, int]:
        """For the pages alone: the same file, with the rows that the body names."""
        return _or_refusal(_shown_reply, library, path)


def _or_refusal(
    reply: Callable[[Library, str], Response], library: Library, path: str
) -> Response | tuple[Response, int]:
    try:
        return reply(library, path)
    except HTTPException as error:
        return jsonify(error=error.description), error.code or 500
    except UnknownTickerError as error:
        return jsonify(error=str(error)), 404
    except LoadstoneError as error:
        return jsonify(error=str(error)), 400 if isinstance(error, InvalidInputError) else 422


def _shown_reply(library: Library, path: str) -> Response:
    name, _, ending = path.rpartition(".")
    question, kind = (
        QUESTIONS[choice("question", name, QUESTIONS)],
        choice("format", ending, FORMATS),
    )
    request.max_content_length = HOLDINGS.size
    try:
        shown = Shown.model_validate(request.get_json(force=True, silent=True))
    except ValidationError:
        abort(400, "The body must give the key, the rows and the filters.")
    answer = question.ask(_dataset(library), _parameters(question))
    return Response(render(only(answer, shown), kind, None, _is_labelled()), mimetype=FORMATS[kind])


def _reply(library: Library, path: str) -> Response:
    name, ending = _ENDING.fullmatch(path).groups()  # type: ignore[union-attr]
    question, arguments = _route(name)
    is_fixed = question.is_fixed and request.method != "POST"
    kind = choice("format", ending or request.args.get("format") or "json", FORMATS)
    arguments |= _parameters(question)
    dataset = _dataset(library)
    tag = hashlib.sha256(f"{revision(dataset)}{request.full_path}".encode()).hexdigest()[:32]
    response = Response(status=304)
    if not (is_fixed and request.if_none_match.contains_weak(tag)):
        answer = question.ask(dataset, arguments)
        content = render(answer, kind, request.args.get("table"), _is_labelled())
        response = Response(content, mimetype=FORMATS[kind])
    if is_fixed:
        response.set_etag(tag, weak=True)
    response.cache_control.no_cache = True
    response.headers["X-Loadstone-Snapshot"] = dataset.manifest.id
    if stale := staleness(dataset.manifest):
        response.headers["X-Loadstone-Stale"] = stale
    if kind not in ("json", "text"):
        filename = f"loadstone-{re.sub(r'[^A-Za-z0-9]+', '-', name)}.{kind}"
        response.headers.set("Content-Disposition", "attachment", filename=filename)
    return response


def _is_labelled() -> bool:
    wanted = request.args.get("headings") or "fields"
    return choice("headings", wanted, ("fields", "labels")) == "labels"


def _route(name: str) -> tuple[Question, dict[str, Any]]:
    """The question, with the argument that the rest of its path or the request's body gives."""
    first, _, rest = (name, "", "") if name in QUESTIONS else name.partition("/")
    question = QUESTIONS.get(first)
    if question is None or (rest and not question.subject):
        abort(404, f"There is no such route: {PREFIX}openapi.json lists them.")
    subject = question.subject or ""
    rule = question.options.rules().get(subject, Rule(""))
    if request.method == "POST":
        if rest or not rule.takes_files:
            abort(405, description="This route takes GET.")
        return question, {subject: _body(rule)}
    if not rule.schema:
        abort(405, description=f"POST the {subject} to this route.")
    if subject and not rest:
        abort(404, f"Put the {subject} in the path: {PREFIX}{first}/NVDA.")
    return question, {subject: rest} if subject else {}


def _body(rule: Rule) -> bytes | list | dict:
    """Forms are never parsed, as that would spool a large one to disk."""
    if request.mimetype == "multipart/form-data":
        abort(415, "Send the file itself as the body, as curl --data-binary does.")
    limits = UPLOAD if rule.schema else HOLDINGS
    if (size := request.content_length or 0) <= MAX_REQUEST_BYTES:
        limits.check_size("The body", size)
    # For a body that is larger still, or does not state its length.
    request.max_content_length = limits.size + 1
    if not request.is_json:
        return request.get_data()
    given = request.get_json(silent=True)
    if rule.schema or not isinstance(given, list | dict):
        abort(400, "JSON must be holdings: a list of rows, or amounts by ticker.")
    return given


def _parameters(question: Question) -> dict[str, Any]:
    given, taken = {}, parameters(question)
    for name, values in request.args.lists():
        if any(values) and (name := choice("parameter", name, taken | COMMON)) in taken:
            is_list = taken[name]["type"] == "array"
            given[name] = [value for value in values if value] if is_list else values[-1]
    return given


def _dataset(library: Library) -> Dataset:
    wanted = request.args.get("snapshot")
    try:
        return library.get(wanted) if wanted else library.current()
    except LoadstoneError as error:
        abort(410 if wanted else 503, str(error))
