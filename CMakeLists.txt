cmake_minimum_required(VERSION 3.22)
project(clvet VERSION 0.2.0 DESCRIPTION "A validation layer for OpenCL" LANGUAGES C CXX)

option(CLVET_BUILD_TESTS "Build the unit tests and benchmarks" OFF)
option(CLVET_WERROR "Treat warnings as errors" OFF)
option(CLVET_UNITY_BUILD "Compile each folder as one unit" ON)
set(CLVET_SANITIZE "" CACHE STRING "Sanitizers to build the layer with, as for -fsanitize=")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/scripts/cmake)
include(Conventions)
include(Dependencies)
include(Parts)
include(Generate)

add_subdirectory(common)
add_subdirectory(prover)
add_subdirectory(compiler)
add_subdirectory(tools)
add_subdirectory(layer)
add_subdirectory(cli)
clvet_write_list_of_parts()

if(CLVET_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(Packaging OPTIONAL)
