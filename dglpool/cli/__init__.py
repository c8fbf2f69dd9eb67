"""Private: the ``dglpool`` command."""

import json
import os
import sys
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import Any

from dglpool.cli import _commands
from dglpool.cli._parser import build_parser

__all__: list[str] = []

_BAD_INPUT, _INTERRUPTED = 2, 130


def main(arguments: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(arguments)
    os.environ.setdefault("DGLBACKEND", "pytorch")
    is_first_rank = os.environ.get("RANK", "0") == "0"

    def show_warning(message: Warning | str, *_: Any, **__: Any) -> None:
        if is_first_rank:
            print(f"warning: {message}", file=sys.stderr)

    try:
        # Whatever a library prints must not end up among the results.
        with redirect_stdout(sys.stderr), warnings.catch_warnings():
            warnings.showwarning = show_warning
            report = getattr(_commands, args.command)(args)
    except (ValueError, OSError, ImportError, FloatingPointError) as error:
        print(f"dglpool: error: {error}", file=sys.stderr)
        return _BAD_INPUT
    except (MemoryError, RuntimeError) as error:
        if not isinstance(error, MemoryError) and "memory" not in str(error):
            raise
        print(
            "dglpool: error: out of memory. Lower --batch-size or --hidden, or set --max-batch-nodes.", file=sys.stderr
        )
        return _BAD_INPUT
    except KeyboardInterrupt:
        print("dglpool: interrupted.", file=sys.stderr)
        return _INTERRUPTED
    if is_first_rank:
        print(json.dumps(report.data) if args.json else report.text)
    return _INTERRUPTED if report.data.get("interrupted") else report.status
