# The CMake package of clvet. It finds everything relative to this file, so the prefix can be moved.
#
#   clvet::clvet    the command
#   clvet::headers  clvet/clvet.h and clvet/gtest.hpp
#   clvet_add_test(NAME name COMMAND program [arguments...]
#                  [MODE mode] [FAIL_ON level] [SUPPRESS file] [OPTIONS flags...] [WORKING_DIRECTORY folder])

if(NOT TARGET clvet::clvet)
  get_filename_component(clvet_PREFIX "${CMAKE_CURRENT_LIST_DIR}" REALPATH)
  get_filename_component(clvet_PREFIX "${clvet_PREFIX}/../../.." ABSOLUTE)

  add_executable(clvet::clvet IMPORTED)
  set_target_properties(clvet::clvet PROPERTIES IMPORTED_LOCATION "${clvet_PREFIX}/bin/clvet")

  add_library(clvet::headers INTERFACE IMPORTED)
  set_target_properties(clvet::headers PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "${clvet_PREFIX}/include"
                                                  INTERFACE_LINK_LIBRARIES "${CMAKE_DL_LIBS}")
endif()

# Like add_test, but the test also fails when clvet finds an error. Its log is clvet/NAME.jsonl in the build folder.
function(clvet_add_test)
  cmake_parse_arguments(PARSE_ARGV 0 test "" "NAME;MODE;FAIL_ON;SUPPRESS;WORKING_DIRECTORY" "COMMAND;OPTIONS")
  if(NOT DEFINED test_NAME OR NOT DEFINED test_COMMAND OR DEFINED test_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "use: clvet_add_test(NAME name COMMAND program [arguments...] [MODE mode] ...)")
  endif()

  file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/clvet")
  string(REGEX REPLACE "[/%]" "_" log_name "${test_NAME}")
  set(flags --log "${CMAKE_BINARY_DIR}/clvet/${log_name}.jsonl")
  if(test_MODE)
    list(APPEND flags --mode "${test_MODE}")
  endif()
  if(test_FAIL_ON)
    list(APPEND flags --fail-on "${test_FAIL_ON}")
  endif()
  if(test_SUPPRESS)
    get_filename_component(suppressions "${test_SUPPRESS}" ABSOLUTE)
    list(APPEND flags --suppress "${suppressions}")
  endif()
  if(NOT test_WORKING_DIRECTORY)
    set(test_WORKING_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  endif()

  list(POP_FRONT test_COMMAND program)
  if(TARGET "${program}")
    set(program "$<TARGET_FILE:${program}>")
  endif()
  add_test(NAME "${test_NAME}"
           COMMAND clvet::clvet run ${flags} ${test_OPTIONS} -- "${program}" ${test_COMMAND}
           WORKING_DIRECTORY "${test_WORKING_DIRECTORY}")
endfunction()
