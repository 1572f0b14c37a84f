# A part is a folder with a target of its own, which names the parts that it may use. The list goes to parts.txt in the
# build tree, from which tests/layering/ checks every include.

add_custom_target(compile-alone COMMENT "Every source file compiles alone")

file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled.cpp CONTENT "")

# clvet_precompile(NAME header...)
#
# Parsing headers would otherwise take a third of the build. The parts that are added after this, in this folder and
# below, start from these. Files that are compiled alone do not, so a missing include still shows.
function(clvet_precompile name)
  if(NOT CLVET_UNITY_BUILD OR CLVET_SANITIZE)
    return()
  endif()
  set(target clvet_${name}_precompiled)
  add_library(${target} OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
  target_link_libraries(${target} PRIVATE clvet_headers)
  target_precompile_headers(${target} PRIVATE ${ARGN})
  set(CLVET_PRECOMPILED ${target} PARENT_SCOPE)
endfunction()

set(CLVET_STANDARD_HEADERS <algorithm> <array> <atomic> <chrono> <deque> <functional> <list> <map> <memory> <mutex>
                           <optional> <set> <span> <string> <variant> <vector> <fmt/format.h>)
clvet_precompile(standard ${CLVET_STANDARD_HEADERS})

# clvet_add_part(NAME [FOLDER folder] [TYPE STATIC|SHARED|MODULE|EXECUTABLE] [OWN_FLAGS] [COLD] [USES part...])
#
# The target is clvet_NAME. It takes every .cpp file below the folder, but for those of parts that were added before it.
# OWN_FLAGS says that the part is compiled with flags that do not fit the precompiled header. COLD says that its
# speed hardly matters, so that a release optimises it less and builds sooner.
function(clvet_add_part name)
  cmake_parse_arguments(PARSE_ARGV 1 part "OWN_FLAGS;COLD" "FOLDER;TYPE" "USES")
  get_filename_component(folder "${CMAKE_CURRENT_SOURCE_DIR}/${part_FOLDER}" ABSOLUTE)
  set(target clvet_${name})
  if(part_TYPE STREQUAL EXECUTABLE)
    add_executable(${target})
  elseif(part_TYPE)
    add_library(${target} ${part_TYPE})
  else()
    add_library(${target} STATIC)
  endif()
  clvet_add_sources(${target} ${folder})
  if(CLVET_PRECOMPILED AND NOT (part_OWN_FLAGS OR part_TYPE STREQUAL EXECUTABLE))
    target_precompile_headers(${target} REUSE_FROM ${CLVET_PRECOMPILED})
  endif()

  if(part_COLD)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O1>)
  endif()

  list(TRANSFORM part_USES PREPEND clvet_ OUTPUT_VARIABLE used_targets)
  target_link_libraries(${target} PUBLIC clvet_headers ${used_targets})

  file(RELATIVE_PATH relative_folder ${PROJECT_SOURCE_DIR} ${folder})
  list(JOIN part_USES " " used_names)
  set_property(GLOBAL APPEND_STRING PROPERTY CLVET_PARTS "${name} ${relative_folder} ${used_names}\n")
endfunction()

function(clvet_write_list_of_parts)
  get_property(parts GLOBAL PROPERTY CLVET_PARTS)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/parts.txt CONTENT "${parts}")
endfunction()

# Each folder compiles as one unit, which keeps both the build and clang-tidy quick although files are small.
function(clvet_add_sources target folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  get_property(taken GLOBAL PROPERTY CLVET_SOURCES)
  list(REMOVE_ITEM sources ${taken})
  set_property(GLOBAL APPEND PROPERTY CLVET_SOURCES ${sources})

  foreach(source IN LISTS sources)
    get_filename_component(parent ${source} DIRECTORY)
    file(RELATIVE_PATH group ${PROJECT_SOURCE_DIR} ${parent})
    string(MAKE_C_IDENTIFIER ${group} group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${CLVET_UNITY_BUILD} UNITY_BUILD_MODE GROUP)
  if(CLVET_UNITY_BUILD)
    clvet_compile_alone(${target} ${sources})
  endif()
endfunction()

# A second target with the same flags and no unity build. It gives each file an entry in compile_commands.json, and is
# built only by `--target compile-alone`.
function(clvet_compile_alone target)
  add_library(${target}_alone OBJECT EXCLUDE_FROM_ALL ${ARGN})
  target_include_directories(${target}_alone SYSTEM PRIVATE $<TARGET_PROPERTY:${target},INCLUDE_DIRECTORIES>)
  target_link_libraries(${target}_alone PRIVATE clvet_headers)
  target_compile_definitions(${target}_alone PRIVATE $<TARGET_PROPERTY:${target},COMPILE_DEFINITIONS>)
  target_compile_options(${target}_alone PRIVATE $<TARGET_PROPERTY:${target},COMPILE_OPTIONS> -fsyntax-only -O0 -g0 -UNDEBUG)
  add_dependencies(compile-alone ${target}_alone)
endfunction()
