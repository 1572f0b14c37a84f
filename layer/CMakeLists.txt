# clvet_common: the code behind include/clvet/, which the layer, the helper and the command share.
add_library(clvet_common STATIC)
clvet_add_folders(clvet_common common)
target_link_libraries(clvet_common PUBLIC clvet_headers Threads::Threads)

# clvet_proof: the evaluator. It knows nothing of OpenCL objects, so tests can drive it alone.
add_library(clvet_proof STATIC)
clvet_add_folders(clvet_proof proof)
target_include_directories(clvet_proof PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(clvet_proof PUBLIC clvet_common)
