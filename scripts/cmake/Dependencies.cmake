# Finds what the layer and the command need. Clang is found in compiler/, its only user.

function(clvet_missing what package)
  message(FATAL_ERROR "clvet needs ${what}. On Debian or Ubuntu: apt-get install ${package}")
endfunction()

# Header-only use keeps the layer from pulling libraries into the application's process.
function(clvet_require_header header package)
  string(MAKE_C_IDENTIFIER "CLVET_PATH_${header}" variable)
  find_path(${variable} ${header})
  if(NOT ${variable})
    clvet_missing("the header ${header}" ${package})
  endif()
  target_include_directories(clvet_headers SYSTEM INTERFACE ${${variable}})
endfunction()

add_library(clvet_headers INTERFACE)
target_include_directories(clvet_headers INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include ${CLVET_GENERATED_DIR})
target_compile_definitions(clvet_headers INTERFACE CLVET_VERSION="${PROJECT_VERSION}" SPDLOG_FMT_EXTERNAL)

clvet_require_header(CL/cl_icd.h opencl-c-headers)
clvet_require_header(fmt/format.h libfmt-dev)
clvet_require_header(spdlog/spdlog.h libspdlog-dev)
clvet_require_header(nlohmann/json.hpp nlohmann-json3-dev)
clvet_require_header(toml++/toml.h libtomlplusplus-dev)
clvet_require_header(CLI/CLI.hpp libcli11-dev)
clvet_require_header(cereal/cereal.hpp libcereal-dev)
clvet_require_header(tsl/robin_map.h robin-map-dev)
clvet_require_header(xxhash.h libxxhash-dev)
clvet_require_header(elfutils/libdwfl.h libdw-dev)
set(CLVET_OPENCL_INCLUDE_DIR ${CLVET_PATH_CL_cl_icd_h})

# common/base/fmt/ names the templates of this one version. Others work too, and build more slowly.
file(STRINGS ${CLVET_PATH_fmt_format_h}/fmt/core.h fmt_is_version_9 REGEX "define FMT_VERSION 9[0-9][0-9][0-9][0-9]$")
if(NOT fmt_is_version_9)
  target_compile_definitions(clvet_headers INTERFACE FMT_HEADER_ONLY)
endif()

find_package(Threads REQUIRED)
find_package(Python3 3.10 COMPONENTS Interpreter)
if(NOT Python3_FOUND)
  clvet_missing("Python 3.10 or later to generate its tables" python3)
endif()

find_library(CLVET_DW_LIBRARY dw)
if(NOT CLVET_DW_LIBRARY)
  clvet_missing("libdw" libdw-dev)
endif()
# By its full name: LLVM has a library called libunwind too, which lacks unw_backtrace.
find_library(CLVET_UNWIND_LIBRARY libunwind.so.8)
if(NOT CLVET_UNWIND_LIBRARY)
  clvet_missing("libunwind" libunwind8)
endif()
