# The layer is linked into the test, which calls the real driver through it. It finds its helper beside itself.
clvet_add_unit_tests(entry clvet_entry)
add_dependencies(test_entry clvet-compiler)
set_target_properties(test_entry PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(folder ${CMAKE_CURRENT_BINARY_DIR})
set_tests_properties(entry PROPERTIES ENVIRONMENT "${test_environment};XDG_CACHE_HOME=${folder};XDG_STATE_HOME=${folder}")
