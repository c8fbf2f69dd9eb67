"""Private: readers, node features, targets, splits and batching. ``dglpool.load_dataset`` is the way in."""

__all__: list[str] = []
