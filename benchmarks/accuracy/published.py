"""Other people's accuracies in percent, by table, variant and dataset.

They are from Bandyopadhyay et al. (2020) for `subgattpool`, Huang et al. (2019) for `attpool` and `poolers`, and
Errica et al. (2020) for `fair`.
"""


def _table(datasets: str, rows: dict[str, list[float]]) -> dict[str, dict[str, float]]:
    return {variant: dict(zip(datasets.split(), figures, strict=True)) for variant, figures in rows.items()}


PUBLISHED = {
    "subgattpool": _table(
        "MUTAG PTC_MR IMDB-BINARY IMDB-MULTI NCI1 NCI109 PROTEINS",
        {"SubGattPool": [93.29, 67.13, 76.49, 52.46, 82.59, 80.95, 76.92]},
    ),
    "attpool": _table(
        "PROTEINS NCI1 DD COLLAB REDDIT-BINARY",
        {
            "gcn": [71.08, 75.74, 72.07, 68.18, 85.20],
            "attpool-global": [76.50, 80.58, 79.20, 77.04, 90.30],
            "attpool-local": [75.14, 81.68, 76.07, 79.66, 93.15],
        },
    ),
    "poolers": _table(
        "NCI1",
        {
            "topk": [79.52],
            "topk, one classifier": [68.02],
            "diffpool": [78.32],
            "diffpool, one classifier": [77.73],
            "attpool-global": [80.58],
            "attpool-global, one classifier": [76.93],
            "attpool-local": [81.68],
            "attpool-local, one classifier": [77.80],
        },
    ),
    "fair": _table(
        "PROTEINS IMDB-BINARY IMDB-MULTI NCI1 DD COLLAB REDDIT-BINARY",
        {
            "gin": [73.3, 71.2, 48.5, 80.0, 75.3, 75.6, 89.9],
            "best of any model": [75.8, 72.7, 49.1, 80.0, 78.4, 78.9, 91.6],
        },
    ),
}
