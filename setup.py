"""Drives CMake and ninja. The metadata is in pyproject.toml."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

DEFAULT_TARGETS = "7.5 8.0 9.0+PTX"


def find_nvcc() -> str | None:
    """The CUDA compiler to use, or None for a CPU-only build."""
    wanted = os.environ.get("DGLPOOL_CUDA", "")
    if wanted not in ("", "0", "1"):
        sys.exit(f"DGLPOOL_CUDA must be 0 or 1, but it is {wanted!r}.")
    if wanted == "0":
        return None
    home = os.environ.get("CUDA_HOME")
    if home:
        nvcc = shutil.which("nvcc", path=f"{home}/bin")
    else:
        nvcc = shutil.which("nvcc") or shutil.which("nvcc", path="/usr/local/cuda/bin")
    if wanted == "1" and not nvcc:
        sys.exit("DGLPOOL_CUDA=1, but nvcc was not found. Set CUDA_HOME to the CUDA toolkit's folder.")
    return nvcc


def present_gpus() -> str:
    if not shutil.which("nvidia-smi"):
        return ""
    query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True, check=False)
    return answer.stdout.strip() if answer.returncode == 0 else ""


def cuda_architectures() -> str:
    """Targets as torch writes them, such as "8.0;9.0+PTX", in CMake's notation."""
    targets = os.environ.get("TORCH_CUDA_ARCH_LIST") or present_gpus() or DEFAULT_TARGETS
    architectures = []
    for target in targets.replace(";", " ").split():
        match = re.fullmatch(r"(\d+)\.(\d[a-z]?)(\+PTX)?", target)
        if not match:
            sys.exit(f"TORCH_CUDA_ARCH_LIST holds {target!r}. Write compute capabilities, as in '8.0;9.0+PTX'.")
        architectures.append(match[1] + match[2] + ("" if match[3] else "-real"))
    return ";".join(dict.fromkeys(architectures))


class CMakeBuild(build_ext):
    def build_extension(self, ext: Extension) -> None:
        import pybind11

        nvcc = find_nvcc()
        options = {
            "CMAKE_BUILD_TYPE": "Release",
            "CMAKE_LIBRARY_OUTPUT_DIRECTORY": Path(self.get_ext_fullpath(ext.name)).resolve().parent,
            "Python_EXECUTABLE": sys.executable,
            "pybind11_DIR": pybind11.get_cmake_dir(),
            "DGLPOOL_WERROR": os.environ.get("DGLPOOL_WERROR", "0"),
            "DGLPOOL_CUDA_ARCHITECTURES": cuda_architectures() if nvcc else "",
            **({"CMAKE_CUDA_COMPILER": nvcc} if nvcc else {}),
        }
        # --fresh, because the cache would name the tools of an earlier, deleted build environment.
        configure = [
            "cmake",
            "--fresh",
            "-G",
            "Ninja",
            "-S",
            str(Path(__file__).resolve().parent),
            "-B",
            self.build_temp,
        ]
        subprocess.run([*configure, *(f"-D{key}={value}" for key, value in options.items())], check=True)
        subprocess.run(["cmake", "--build", self.build_temp], check=True)


if __name__ == "__main__":
    setup(ext_modules=[Extension("dglpool._C", sources=[])], cmdclass={"build_ext": CMakeBuild})
