# Tables are generated while configuring, so that clang-tidy and editors find them before any build.

function(clvet_generate script input)
  set(path ${PROJECT_SOURCE_DIR}/scripts/${script})
  execute_process(COMMAND ${Python3_EXECUTABLE} -B ${path} ${input} ${CLVET_GENERATED_DIR}/generated
                  COMMAND_ERROR_IS_FATAL ANY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path} ${ARGN})
endfunction()

file(GLOB_RECURSE check_pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/checks/*.md)
clvet_generate(generate_api.py ${CLVET_OPENCL_INCLUDE_DIR} ${CLVET_OPENCL_INCLUDE_DIR}/CL/cl.h
               ${PROJECT_SOURCE_DIR}/common/api/extension_calls.txt)
clvet_generate(generate_checks.py ${PROJECT_SOURCE_DIR}/checks ${check_pages})
