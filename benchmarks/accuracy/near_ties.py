"""How often a graph's prediction depends on its batch, on graphs that are full of symmetric nodes."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import dglpool


def runs() -> Iterator[dict[str, str]]:
    for model, preset in product(("attpool-local", "attpool-global"), ("tuned", "authors")):
        yield {"dataset": "IMDB-BINARY", "model": model, "preset": preset}


def count_changed(run: dict[str, str], data: Path) -> dict[str, Any]:
    dataset = dglpool.load_dataset(data / "tu" / f"{run['dataset']}.zip")
    model = dglpool.fit(dataset, run["model"], preset=run["preset"], epochs=3, progress=False)
    batched = model.predict(dataset)["probability_1"]
    model._settings.batch_size = 1
    change = (model.predict(dataset)["probability_1"] - batched).abs()
    return {
        "graphs": len(dataset),
        "changed": int((change > 1e-4).sum()),
        "largest_change": float(f"{change.max():.1g}"),
    }
