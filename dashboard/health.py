"""`/healthz`: 200 while the server is alive; with ``?ready``, 503 until it has its data."""

from datetime import UTC, datetime
from typing import Any

from flask import Flask, request

from dashboard.library import Library
from loadstone.data.provenance import staleness
from loadstone.errors import LoadstoneError


def register(server: Flask, library: Library) -> None:
    @server.get("/healthz")
    def health() -> tuple[dict[str, Any], int, dict[str, str]]:
        report = {"alive": True, **_readiness(library)}
        status = 503 if "ready" in request.args and not report["ready"] else 200
        return report, status, {"Cache-Control": "no-store"}


def _readiness(library: Library) -> dict[str, Any]:
    try:
        dataset = library.current()
    except LoadstoneError as error:
        return {"ready": False, "reason": str(error)}
    manifest = dataset.manifest
    age = datetime.now(UTC) - datetime.fromisoformat(manifest.created)
    return {
        "ready": not library.is_standing_in(dataset),
        "stale": staleness(manifest) is not None,
        "source": manifest.source,
        "snapshot": manifest.id,
        "age_seconds": round(age.total_seconds()),
        "prices_through": manifest.prices_through,
        "factors_through": manifest.factors_through,
    }
