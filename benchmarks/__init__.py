"""Measurements of speed, memory and accuracy. Not part of the installed package."""

from pathlib import Path

import dglpool  # noqa: F401  Before any module here imports DGL: see docs/install.md.

RESULTS = Path(__file__).parent / "results"
DOCS = Path(__file__).parents[1] / "docs"
IMAGES = DOCS / "images"
