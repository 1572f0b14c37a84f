clvet_add_unit_tests(host clvet_headers)
target_sources(test_host PRIVATE ${PROJECT_SOURCE_DIR}/layer/host/address_space/heap_map.cpp)
