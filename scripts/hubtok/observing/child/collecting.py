"""The garbage collector's setting, for each process that is hubtok's own."""

import gc

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


def collect_garbage_seldom() -> None:
    """At Python's default, the collector walks a large vocabulary again and again while that is being read."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
