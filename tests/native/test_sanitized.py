import pytest


@pytest.mark.sanitized
def test_cpu_kernels_pass_the_property_tests_under_the_sanitizers(run_instrumented):
    files = ["tests/ops/test_bad_input.py", "tests/ops/test_every_op.py", "tests/ops/test_coarsen.py"]
    assert " passed" in run_instrumented(*files, "-m", "not cuda", "-k", "twin or bad_input or test_coarsen.py")
