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
clvet_require_header(rapidjson/reader.h rapidjson-dev)
clvet_require_header(toml++/toml.h libtomlplusplus-dev)
clvet_require_header(CLI/CLI.hpp libcli11-dev)
clvet_require_header(cereal/cereal.hpp libcereal-dev)
clvet_require_header(tsl/robin_map.h robin-map-dev)
clvet_require_header(xxhash.h libxxhash-dev)
clvet_require_header(elfutils/libdwfl.h libdw-dev)
clvet_require_header(zstd.h libzstd-dev)
set(CLVET_OPENCL_INCLUDE_DIR ${CLVET_PATH_CL_cl_icd_h})

# The shared library of fmt must not be loaded into applications, and Debian ships no static one. Compiling fmt as
# header-only in every unit would double the build's time. So one unit compiles it that way and keeps every function,
# and the others link to that. Other compilers and other versions of fmt are untested with this, and go the slow way.
file(STRINGS ${CLVET_PATH_fmt_format_h}/fmt/core.h fmt_is_version_9 REGEX "define FMT_VERSION 9[0-9][0-9][0-9][0-9]$")
if(fmt_is_version_9 AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/fmt.cpp CONTENT "#include <fmt/format.h>\n")
  add_library(clvet_fmt STATIC ${PROJECT_BINARY_DIR}/fmt.cpp)
  target_include_directories(clvet_fmt SYSTEM PRIVATE ${CLVET_PATH_fmt_format_h})
  target_compile_definitions(clvet_fmt PRIVATE FMT_HEADER_ONLY)
  target_compile_options(clvet_fmt PRIVATE -fkeep-inline-functions -O1 -g0)
  set_target_properties(clvet_fmt PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(clvet_headers INTERFACE clvet_fmt)
else()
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
# It is the static library, because the layer loads nothing new into an application.
find_library(CLVET_ZSTD_LIBRARY libzstd.a)
if(NOT CLVET_ZSTD_LIBRARY)
  clvet_missing("the static library of zstd" libzstd-dev)
endif()
# By its full name: LLVM has a library called libunwind too, which lacks unw_backtrace.
find_library(CLVET_UNWIND_LIBRARY libunwind.so.8)
if(NOT CLVET_UNWIND_LIBRARY)
  clvet_missing("libunwind" libunwind8)
endif()
