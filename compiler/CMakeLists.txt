# clvet-compiler is the helper process. Each source language has a folder, and shares the parts that come first here.

# These parts never appear in an application's stacks, so a release spends no time on their line tables.
add_compile_options($<$<CONFIG:Release>:-g0>)

clvet_add_part(algebra FOLDER algebra USES kernel)
add_subdirectory(device)
add_subdirectory(spirv)
add_subdirectory(opencl_c)

clvet_add_part(compiler TYPE EXECUTABLE USES opencl_c)
set_target_properties(clvet_compiler PROPERTIES
  OUTPUT_NAME clvet-compiler
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CLVET_PRIVATE_DIR}
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS clvet_compiler DESTINATION ${CLVET_PRIVATE_DIR})

# Scripts build the helper by the name of its binary.
add_custom_target(clvet-compiler)
add_dependencies(clvet-compiler clvet_compiler)
