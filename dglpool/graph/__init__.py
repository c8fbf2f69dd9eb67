"""Private: DGLGraphs to and from the flat batches that the ops work on."""

__all__: list[str] = []
