"""What ``dglpool doctor`` finds. Every import that may be broken is tried here, never assumed."""

import importlib
import platform
import sys
from typing import Any

from dglpool import __version__
from dglpool._dgl_compat import has_unloadable_graphbolt, installed_version

_REBUILD = "in dglpool's source folder, run `{}pip install --force-reinstall --no-deps .`"


def examine() -> dict[str, Any]:
    versions = {name: installed_version(name) for name in ("torch", "dgl", "numpy", "rdkit", "matplotlib")}
    findings: dict[str, Any] = {
        "versions": {
            "dglpool": __version__,
            "python": platform.python_version(),
            **{name: found and str(found) for name, found in versions.items()},
        },
        "vector_instructions": None,
        "cuda_targets": [],
        "self_tests": {},
        "notes": [],
        "problems": [],
    }
    if error := _import_error("torch"):
        _report(findings, f"torch does not import: {error}", "run `pip install torch`")
    elif error := _import_error("dglpool.ops"):
        _report(findings, error, _REBUILD.format("") + ", and start Python outside that folder")
    else:
        _examine_devices(findings)
    _examine_dgl(findings)
    for library in "pandas", "pyarrow", "safetensors", "sklearn":
        if error := _import_error(library):
            _report(findings, f"{library} does not import: {error}", "run `pip install .` in dglpool's source folder")
    return {**findings, "ok": not findings["problems"]}


def _report(findings: dict[str, Any], problem: str, fix: str) -> None:
    findings["problems"].append({"problem": problem, "fix": fix})


def _import_error(module: str) -> str | None:
    try:
        importlib.import_module(module)
    except (Exception, SystemExit) as error:  # DGL raises all kinds, and may even exit.
        return f"{type(error).__name__}: {error}"
    return None


def _examine_dgl(findings: dict[str, Any]) -> None:
    if error := _import_error("dgl"):
        if sys.version_info >= (3, 13):
            fix = "no DGL works on this Python: use Python 3.11 or 3.12"
        elif sys.version_info >= (3, 12):
            fix = "run `pip install dgl==2.1.0 pandas`, and import dglpool before dgl"
        else:
            fix = "run `pip install dgl==1.1.3 packaging`, or install DGL 2.x with the torch that it was built for"
        _report(findings, f"DGL does not import: {error}", fix)
    elif has_unloadable_graphbolt():
        findings["notes"].append(
            "This DGL's GraphBolt was built for an older torch. Import dglpool before dgl, "
            "which switches GraphBolt off."
        )


def _examine_devices(findings: dict[str, Any]) -> None:
    import torch

    from dglpool.ops._native import native

    findings["vector_instructions"] = "AVX2 and FMA" if native.use_avx2() else f"{platform.machine()} baseline"
    findings["cuda_targets"] = [
        f"sm_{target.removesuffix('-real')}" + ("" if target.endswith("-real") else "+PTX")
        for target in native.cuda_targets.split()
    ]
    gpus = [f"cuda:{i}" for i in range(torch.cuda.device_count())]
    if gpus and not native.cuda_targets:
        _report(
            findings,
            "There is a GPU, but dglpool was built without CUDA.",
            "with nvcc on the PATH and " + _REBUILD.format("DGLPOOL_CUDA=1 "),
        )
        gpus = []
    elif native.cuda_targets and not gpus:
        cause = (
            "sees no GPU; a CUDA 13 build needs driver 580 or newer" if torch.version.cuda else "is a CPU-only build"
        )
        findings["notes"].append(f"dglpool has CUDA kernels, but torch {cause}.")
    for device in "cpu", *gpus:
        fault = _self_test(device)
        findings["self_tests"][device] = "failed" if fault else "passed"
        if fault:
            on_gpu = (
                "with a CUDA toolkit that the driver supports (13 needs driver 580) and TORCH_CUDA_ARCH_LIST unset, "
                * (device != "cpu")
            )
            _report(findings, f"The self-test on {device} failed: {fault}", on_gpu + _REBUILD.format(""))
    if gpus and not _import_error("dgl"):
        try:
            sys.modules["dgl"].rand_graph(2, 1).to(gpus[0])
        except Exception:
            findings["notes"].append(
                "This DGL is CPU-only. dglpool's layers take CPU graphs with CUDA features, "
                "but DGL's own layers need a CUDA build of DGL."
            )


def _self_test(device: str) -> str | None:
    import torch

    from dglpool import ops

    try:
        values, offsets = torch.linspace(-3, 3, 700, device=device), torch.tensor([0, 5, 700], device=device)
        torch.testing.assert_close(
            ops.segment_softmax(values, offsets), torch.cat([values[:5].softmax(0), values[5:].softmax(0)])
        )
        torch.testing.assert_close(ops.segment_topk(values, offsets, 2)[0].tolist(), [4, 3, 699, 698])
        pair = torch.tensor([0, 1, 2], device=device), torch.tensor([1, 0], device=device)
        torch.testing.assert_close(sorted(ops.sample_subtrees(*pair, 2, 2, seed=0)[0].tolist()), [[0, -1], [0, 1]])
    except Exception as error:
        return str(error)
    return None
