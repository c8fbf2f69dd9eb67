"""What ``dgl.save_graphs`` writes. DGL reads it."""

import os
import struct
from pathlib import Path
from typing import BinaryIO

import dgl

from dglpool.data._dataset import Source
from dglpool.data._objects import read_objects

_MAGIC = (0xDD2E4FF046B4A13F).to_bytes(8, "little")
_HEADER_BYTES = 4096


def read_dgl_file(path: Path) -> Source:
    damaged = ValueError(f"{path} is damaged or cut short. Write it again with dgl.save_graphs.")
    with path.open("rb") as file:
        header = file.read(_HEADER_BYTES)
        if not header.startswith(_MAGIC):
            raise ValueError(f"{path} is not a DGL graph file. Write it with dgl.save_graphs.")
        if len(header) < _HEADER_BYTES:
            raise damaged
        # DGL misses that a file ends early. A whole one ends with an index: its count, the graphs' places, its size.
        version, _, count = struct.unpack_from("<3Q", header, len(_MAGIC))
        if version == 2 and (_word_from_end(file, 1), _word_from_end(file, count + 2)) != (8 * (count + 1), count):
            raise damaged
    try:
        graphs, labels = dgl.load_graphs(str(path))
    except dgl.DGLError:
        raise damaged from None
    columns = {key: values for key, values in sorted(labels.items()) if values.shape[:1] == (len(graphs),)}
    return read_objects(graphs, columns, path.stem)


def _word_from_end(file: BinaryIO, words: int) -> int:
    file.seek(max(file.seek(0, os.SEEK_END) - 8 * words, 0))
    return int.from_bytes(file.read(8), "little")
