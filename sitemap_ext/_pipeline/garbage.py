"""Keep Python's cycle collector from slowing a run down."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

#: How many objects a run may add between two collections. Python's default is 700 or 2,000.
_THRESHOLD = 100_000


@contextmanager
def rare_collections() -> Iterator[None]:
    """Collect garbage less often until the block ends.

    A run keeps some small objects for each page, and they form no cycles. But making them sets off
    full collections, which look through everything that the generator holds, and free nothing.
    """
    threshold = gc.get_threshold()[0]
    # 0 means that the program has turned collections off.
    if not 0 < threshold < _THRESHOLD:
        yield
        return
    gc.set_threshold(_THRESHOLD)
    try:
        yield
    finally:
        gc.set_threshold(threshold)
