cmake_minimum_required(VERSION 3.24)
project(dglpool LANGUAGES CXX)

set(DGLPOOL_CUDA_ARCHITECTURES "" CACHE STRING "CUDA targets in CMake's notation; empty for a CPU-only build")
option(DGLPOOL_WERROR "Treat compiler warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

file(GLOB cpu_sources CONFIGURE_DEPENDS csrc/cpu/*.cpp)
pybind11_add_module(_C NO_EXTRAS csrc/module.cpp ${cpu_sources})
target_include_directories(_C PRIVATE csrc)
target_link_libraries(_C PRIVATE OpenMP::OpenMP_CXX)
string(REPLACE ";" " " cuda_targets "${DGLPOOL_CUDA_ARCHITECTURES}")
set_property(SOURCE csrc/module.cpp PROPERTY COMPILE_DEFINITIONS DGLPOOL_CUDA_TARGETS="${cuda_targets}")
# The two math flags let selects and square roots vectorize; unlike -ffast-math they change no result.
target_compile_options(_C PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-psabi;-Wno-subobject-linkage;-fno-math-errno;-fno-trapping-math>")
set_property(TARGET _C PROPERTY COMPILE_WARNING_AS_ERROR ${DGLPOOL_WERROR})

if(DGLPOOL_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES ${DGLPOOL_CUDA_ARCHITECTURES})
  enable_language(CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS csrc/cuda/*.cu)
  target_sources(_C PRIVATE ${cuda_sources})
  target_compile_definitions(_C PRIVATE DGLPOOL_WITH_CUDA)
  # Kernels refuse bad input with assert.
  target_compile_options(_C PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:--extended-lambda;-UNDEBUG>")
  # A static runtime lets the module import beside a CPU-only torch and without a driver.
  set_target_properties(_C PROPERTIES
    CUDA_STANDARD 17
    CUDA_ARCHITECTURES "${DGLPOOL_CUDA_ARCHITECTURES}"
    CUDA_RUNTIME_LIBRARY Static
    CUDA_VISIBILITY_PRESET hidden)
endif()
