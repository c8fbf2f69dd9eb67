"""Measurements of speed, memory and accuracy. Not part of the installed package."""

import dglpool  # noqa: F401  Before any module here imports DGL: see docs/install.md.
