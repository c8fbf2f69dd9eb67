"""Limits on input, listed for users in docs/limits.md."""

MAX_ARCHIVE_BYTES = 8 * 2**30
MAX_GRAPHS = 20_000_000
MAX_NODES = 2**31 - 1
MAX_FEATURES = 10_000
MAX_CLASSES = 1_000
MAX_SMILES_LENGTH = 10_000
