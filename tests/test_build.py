import runpy

import pytest

from tests.support.processes import ROOT, python


@pytest.fixture
def setup_py():
    pytest.importorskip("setuptools")
    return runpy.run_path(ROOT / "setup.py")


def test_cuda_targets(setup_py, monkeypatch):
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("TORCH_CUDA_ARCH_LIST", raising=False)
    assert setup_py["cuda_architectures"]() == "75-real;80-real;90"
    monkeypatch.setenv("TORCH_CUDA_ARCH_LIST", "8.6;9.0a 10.0+PTX")
    assert setup_py["cuda_architectures"]() == "86-real;90a-real;100"


def test_one_variable_forces_cuda_on_or_off(setup_py, monkeypatch, tmp_path):
    monkeypatch.setenv("DGLPOOL_CUDA", "0")
    assert setup_py["find_nvcc"]() is None
    monkeypatch.setenv("DGLPOOL_CUDA", "1")
    monkeypatch.setenv("CUDA_HOME", str(tmp_path))
    with pytest.raises(SystemExit, match="nvcc was not found"):
        setup_py["find_nvcc"]()


def test_a_missing_extension_says_how_to_build_it():
    assert (
        "Build it with `pip install .`"
        in python("-c", "import sys; sys.modules['dglpool._C'] = None; import dglpool.ops").stderr
    )
