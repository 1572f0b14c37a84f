find_package(GTest)
if(NOT GTest_FOUND)
  clvet_missing("GoogleTest for its unit tests" libgtest-dev)
endif()

# One executable from the .cpp files of the calling folder.
function(clvet_add_unit_tests name)
  add_executable(test_${name})
  clvet_add_sources(test_${name} ${CMAKE_CURRENT_SOURCE_DIR})
  target_link_libraries(test_${name} PRIVATE GTest::gtest_main ${ARGN})
  target_compile_options(test_${name} PRIVATE -O0)
  set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

# `cmake --build build --target end-to-end` runs pytest on PoCL, or on the driver and loader given here.
set(CLVET_TEST_DRIVER "" CACHE PATH "The driver to test on: an .icd file, or a folder of them")
set(CLVET_TEST_LOADER "" CACHE PATH "The folder of the libOpenCL.so.1 to test with, and of what the driver needs")
find_program(CLVET_TEST_PYTHON python3 HINTS /usr/bin DOC "A Python with pytest and pytest-xdist")

# pytest before 8.4 loads plugins before it reads its own `pythonpath`.
set(test_environment CLVET_BUILD=${PROJECT_BINARY_DIR} PYTHONPATH=${PROJECT_SOURCE_DIR}/python)
if(CLVET_TEST_DRIVER)
  list(APPEND test_environment OCL_ICD_VENDORS=${CLVET_TEST_DRIVER})
endif()
if(CLVET_TEST_LOADER)
  list(APPEND test_environment LD_LIBRARY_PATH=${CLVET_TEST_LOADER})
endif()

file(GLOB suites CONFIGURE_DEPENDS unit/*/CMakeLists.txt bench/CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()

add_custom_target(
  end-to-end
  COMMAND ${CMAKE_COMMAND} -E env ${test_environment} ${CLVET_TEST_PYTHON} -m pytest -n auto
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  USES_TERMINAL)
add_dependencies(end-to-end clvet_cli clvet_layer clvet-compiler)
