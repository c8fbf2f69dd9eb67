"""Results as people read them."""

from typing import Any

from tabulate import tabulate

from dglpool._presets import METRICS

_SCORE_NAMES = {"accuracy": "accuracy", "roc_auc": "ROC-AUC", "rmse": "RMSE", "mae": "MAE"}
_LISTED = 10


def trained(metrics: dict[str, Any], out: str) -> str:
    settings, sizes = metrics["settings"], metrics["num_graphs"]
    rows = {"validation": metrics["valid"], "test": metrics["test"], **_test_details(metrics["test"])}
    return (
        f"{settings['model']} ({settings['preset']}) on {metrics['data']}: {sizes['train']} training, "
        f"{sizes['valid']} validation and {sizes['test']} test graphs\n"
        f"Best epoch by validation {settings['metric']}: {metrics['best_epoch']} of {len(metrics['history'])}, "
        f"at {metrics['seconds_per_epoch']:.2f} s an epoch\n\n"
        f"{_score_table(rows)}\n\nSaved the model to {out}"
    )


def cross_validated(summary: dict[str, Any], out: str) -> str:
    settings = summary["settings"]
    rows = {f"fold {i} (epoch {fold['epoch']})": fold["test"] for i, fold in enumerate(summary["folds"])}
    rows.update(
        {"test mean": summary["test"], "standard deviation": summary["test_std"], **_test_details(summary["test"])}
    )
    lines = [
        f"{settings['model']} ({settings['preset']}) on {summary['data']}, {summary['protocol']} protocol",
        _score_table(rows),
    ]
    if levels := summary["test"].get("level_accuracy"):
        lines.append("Accuracy by level: " + ", ".join(f"{accuracy:.4f}" for accuracy in levels))
    return "\n\n".join(filter(None, [*lines, summary["warning"], f"Saved the curves to {out}"]))


def explained(data: dict[str, Any]) -> str:
    rows = [(key, f"{value:.4g}" if isinstance(value, float) else value) for key, value in data["prediction"].items()]
    for number, level in enumerate(data["levels"], 2):
        if "kept" in level:
            kept = [node for node, stays in zip(level["node"], level["kept"], strict=True) if stays]
            rows.append((f"level {number} keeps", f"{len(kept)} nodes: {_shortened(kept)}"))
        else:
            rows.append(
                (f"level {number} forms", f"{len(set(level['cluster']))} cluster(s) that hold a node's largest share")
            )
    rows += [(f"weight of level {level}", f"{weight:.3f}") for level, weight in data["level_weights"].items()]
    rows += [
        (f"subtree {'-'.join(map(str, each['subtree']))}", f"{each['attention']:.3f}") for each in data["subtrees"][:5]
    ]
    return _plain([*rows, *([("picture", data["output"])] if data["output"] else [])])


def described(facts: dict[str, Any]) -> str:
    sizes = facts["graph_sizes"]
    rows = [
        ("dataset", facts["name"]),
        ("graphs", f"{facts['num_graphs']:,}, of {sizes['min']} to {sizes['max']} nodes (median {sizes['median']:g})"),
        ("nodes", f"{facts['num_nodes']:,}, of which {facts['isolated_nodes']:,} are isolated"),
        ("edges", f"{facts['num_edges']:,}, counting each direction"),
        ("node label values", ", ".join(map(str, facts["node_label_values"])) or "none"),
        ("node attributes", facts["node_attributes"] or "none"),
        ("edge data", ", ".join(facts["edge_data"]) or "none"),
        ("columns", ", ".join(facts["columns"]) or "none"),
    ]
    for target in facts["targets"]:
        values = (
            _shortened([f"{label} ({count})" for label, count in target["classes"].items()])
            if "classes" in target
            else f"mean {target['mean']}"
        )
        missing = (
            f"; empty in {len(target['missing_rows'])} row(s): {_shortened(target['missing_rows'])}"
            if target["missing_rows"]
            else ""
        )
        rows.append((f"target {target['name']}", f"{target['task']}: {values}{missing}"))
    return _plain(rows + [(f"unreadable row {each['row']}", each["reason"]) for each in facts["unreadable_rows"]])


def examined(findings: dict[str, Any]) -> str:
    rows = [(name, version or "not installed") for name, version in findings["versions"].items()]
    rows += [
        ("vector instructions", findings["vector_instructions"] or "unknown"),
        ("CUDA targets", " ".join(findings["cuda_targets"]) or "none"),
    ]
    rows += [(f"self-test on {device}", result) for device, result in findings["self_tests"].items()]
    remarks = [f"note: {note}" for note in findings["notes"]] + [
        f"problem: {each['problem']}\n    fix: {each['fix']}" for each in findings["problems"]
    ]
    return "\n\n".join([_plain(rows), *remarks, *(["No problems found."] if findings["ok"] else [])])


def _test_details(test: dict[str, Any]) -> dict[str, Any]:
    return {
        **{f"test, {name}": scores for name, scores in test.get("targets", {}).items()},
        "test, always guessing": test["baseline"],
    }


def _score_table(rows: dict[str, dict[str, Any]]) -> str:
    names = [name for name in METRICS if name in _SCORE_NAMES and any(name in scores for scores in rows.values())]
    table = [[label, *(scores.get(name) for name in names)] for label, scores in rows.items()]
    return tabulate(table, ["", *(_SCORE_NAMES[name] for name in names)], floatfmt=".4f", missingval="-")


def _plain(rows: list[tuple[str, Any]]) -> str:
    return tabulate(rows, tablefmt="plain", disable_numparse=True)


def _shortened(items: list[Any]) -> str:
    return ", ".join(map(str, items[:_LISTED])) + (", ..." if len(items) > _LISTED else "")
