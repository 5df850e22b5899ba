"""The snapshots that a server has open. It only ever reads."""

import logging
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from cachetools import LRUCache, cached
from flask import has_request_context, request

from loadstone.data.dataset import Dataset
from loadstone.errors import LoadstoneError, NewerFormatError, SnapshotError
from loadstone.store.snapshot import Snapshot
from loadstone.store.store import Store

# The current snapshot, and the one that pages opened before the last refresh still use.
_KEPT_OPEN = 2
_TOUR_COOKIE = "loadstone-tour"


class Library:
    """Serves the first store that has data, so a stand-in gives way as soon as real data exists."""

    def __init__(self, stores: Sequence[Store], tour: Callable[[], Store] | None = None) -> None:
        """``tour`` builds a store that a visitor may choose over the stand-in."""
        self.stores, self.can_tour = stores, tour is not None
        self._tour = tour and cached({}, condition=threading.Condition())(tour)
        self._open: LRUCache[str, Dataset] = LRUCache(_KEPT_OPEN)
        self._lock = threading.Lock()

    def current(self) -> Dataset:
        for store in self._in_order():
            if snapshot_id := store.current_id():
                return self._dataset(snapshot_id, store, store.latest)
        store = self.stores[0]
        return Dataset(store.latest(), store)

    def get(self, snapshot_id: str) -> Dataset:
        """The snapshot that a page was drawn from, so that no page mixes two."""
        with self._lock:
            if (dataset := self._open.get(snapshot_id)) and dataset.manifest.id == snapshot_id:
                return dataset
        for store in self._in_order():
            if snapshot_id in store.ids():
                try:
                    read = partial(store.read, snapshot_id)
                    # `current` may keep another snapshot under this id: a newer, or a whole one.
                    return self._dataset(f"exactly {snapshot_id}", store, read)
                except NewerFormatError:
                    raise
                except SnapshotError:
                    break
        raise SnapshotError("The data behind this page has been replaced: reload the page.")

    def is_standing_in(self, dataset: Dataset) -> bool:
        """Whether this is only what is shown until the first store has data."""
        return dataset.store != self.stores[0]

    def _in_order(self) -> Iterator[Store]:
        yield self.stores[0]
        if self._tour and has_request_context() and request.cookies.get(_TOUR_COOKIE):
            try:
                yield self._tour()
            except LoadstoneError as error:
                logging.getLogger(__name__).warning("%s", error)
        yield from self.stores[1:]

    def _dataset(self, key: str, store: Store, read: Callable[[], Snapshot]) -> Dataset:
        with self._lock:
            if key not in self._open:
                self._open[key] = Dataset(read(), store)
            return self._open[key]
