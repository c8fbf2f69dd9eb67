"""The CUDA sources on the CPU. emulator/cuda_runtime.h says what that can and cannot show."""

import subprocess

import pytest

from tests.native import instrumented

pytestmark = pytest.mark.emulated


def test_cuda_sources_agree_with_the_cpu_kernels(run_instrumented):
    assert " passed" in run_instrumented("tests/native/under_emulation.py")


def test_the_emulator_catches_each_kind_of_fault_that_it_claims_to(tmp_path):
    program = instrumented.build(tmp_path / "faults", [instrumented.HERE / "planted_faults.cpp", instrumented.FIBERS])
    correct, *faulty = (
        subprocess.run([program, str(fault)], capture_output=True, text=True, env={"ASAN_OPTIONS": "detect_leaks=0"})
        for fault in range(5)
    )
    assert correct.returncode == 0, correct.stderr
    symptoms = "wrong result", "Threads diverged", "heap-buffer-overflow", "misaligned address"
    for result, symptom in zip(faulty, symptoms, strict=True):
        assert result.returncode != 0
        assert symptom in result.stderr
