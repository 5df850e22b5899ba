"""The slower second stage of a refresh: the risk models."""

from collections.abc import Callable
from contextlib import suppress

from threadpoolctl import threadpool_limits

from loadstone.data.dataset import Dataset
from loadstone.data.risk_forecasts import FAILURE, PART, READY, risk_state
from loadstone.errors import LoadstoneError
from loadstone.store.snapshot import Snapshot
from loadstone.store.store import Store
from pipeline.risk.build import build_part

__all__ = ["publish_risk"]


def publish_risk(store: Store, snapshot: Snapshot, progress: Callable[[str], None]) -> None:
    """Add the risk models to a published snapshot, or the reason why there are none."""
    dataset = Dataset(snapshot, store)
    if risk_state(dataset).status == READY:
        return
    try:
        # Loaded first, so that the limit reaches its BLAS too.
        import scipy.linalg  # noqa: F401

        # The matrices are small, and threads would spend longer waiting than working.
        with threadpool_limits(1):
            store.publish_part(snapshot.manifest.id, PART, *build_part(dataset, progress))
    except Exception as error:
        reason = str(error) if isinstance(error, LoadstoneError) else _unexpected(error)
        # If the disk is at fault, the refresh's own record has the reason.
        with suppress(OSError):
            store.publish_part(snapshot.manifest.id, PART, {}, {FAILURE: reason})
        raise LoadstoneError(reason) from error


def _unexpected(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"They could not be saved: {error.strerror or error}."
    detail = str(error).partition("\n")[0][:200].rstrip(".")
    return f"Fitting them failed ({type(error).__name__}: {detail})."
