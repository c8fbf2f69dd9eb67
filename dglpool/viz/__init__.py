"""Pictures, through matplotlib (the ``plot`` extra). Each function returns a figure, and saves it if given a path."""

from dglpool.viz._charts import draw_embeddings, draw_sensitivity
from dglpool.viz._explanation import draw_explanation, draw_kept_nodes, draw_subtrees

__all__ = ["draw_embeddings", "draw_explanation", "draw_kept_nodes", "draw_sensitivity", "draw_subtrees"]
