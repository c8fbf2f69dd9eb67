"""The extension built with AddressSanitizer and UBSan, with the CUDA sources compiled for the emulator.

As a script, with that build's path and pytest's arguments, it runs tests against it.
"""

import ctypes
import importlib.util
import os
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).parent
SOURCES = HERE.parents[1] / "csrc"
FIBERS = HERE / "emulator" / "fibers.cpp"
_COMPILER = ["g++", "-fsanitize=address,undefined", "-fno-sanitize-recover=all", "-fopenmp"]
_FLAGS = [
    *("-std=c++17", "-O1", "-fPIC", "-fvisibility=hidden", "-fno-sanitize=vptr", "-Wno-psabi"),
    *("-DDGLPOOL_WITH_CUDA", '-DDGLPOOL_CUDA_TARGETS=""', "-D__assert_fail=emulated_assert_fail"),
    *(f"-I{SOURCES}", f"-I{HERE / 'emulator'}", f"-I{sysconfig.get_path('include')}"),
]


def build(output, sources, *link_flags):
    import pybind11

    def compile_one(source):
        target = output.parent / f"{source.name}.o"
        # Stacks that are switched by hand cannot carry the sanitizer's guard zones, and GPUs have no such stacks.
        on_fibers = ["--param=asan-stack=0"] if source.parent.name != "cpu" else []
        switch = ["-O0", "-include", HERE / "emulator" / "switch.h"] if source.name == "module.cpp" else []
        flags = [*_FLAGS, *on_fibers, *switch, f"-I{pybind11.get_include()}"]
        subprocess.run([*_COMPILER, *flags, "-x", "c++", "-c", source, "-o", target], check=True)
        return target

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        subprocess.run([*_COMPILER, *pool.map(compile_one, sources), *link_flags, "-o", output], check=True)
    return output


def build_extension(folder):
    sources = [SOURCES / "module.cpp", FIBERS, *SOURCES.glob("cpu/*.cpp"), *SOURCES.glob("cuda/*.cu")]
    return build(folder / "_C.so", sources, "-shared")


def environment():
    """The sanitizer must load first, and the C++ library with it, since Python itself links neither."""
    paths = [subprocess.getoutput(f"g++ -print-file-name={name}") for name in ("libasan.so", "libstdc++.so")]
    options = "detect_leaks=0:max_malloc_fill_size=100000000:allocator_may_return_null=1"
    return {"LD_PRELOAD": " ".join(paths), "ASAN_OPTIONS": options}


@contextmanager
def emulating():
    switch = ctypes.c_bool.in_dll(ctypes.CDLL(sys.modules["dglpool._C"].__file__), "emulate_cuda")
    switch.value = True
    try:
        yield
    finally:
        switch.value = False


if __name__ == "__main__":
    import pytest
    import torch  # noqa: F401  Before the extension.

    spec = importlib.util.spec_from_file_location("dglpool._C", sys.argv[1])
    sys.modules["dglpool._C"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["dglpool._C"])
    sys.exit(pytest.main(["-q", "-x", "--capture=sys", "-p", "no:cacheprovider", *sys.argv[2:]]))
