clvet_add_unit_tests(runtime clvet_headers Threads::Threads)
# These test the assertions, whatever the build type.
target_compile_options(test_runtime PRIVATE -UNDEBUG)
