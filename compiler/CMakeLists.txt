# clvet-compiler: the helper process, the only code that links Clang.

include(FindClang.cmake)

# The helper carries Clang's OpenCL header, so that it needs only the shared libraries at run time.
file(READ ${CLVET_OPENCL_BASE_HEADER} base_header)
file(CONFIGURE OUTPUT ${CLVET_GENERATED_DIR}/opencl_c_base.inc CONTENT "R\"clvet(@base_header@)clvet\"\n" @ONLY)

# The OpenCL C that twins are built with.
file(GLOB device_sources CONFIGURE_DEPENDS device/*.cl)
foreach(path IN LISTS device_sources)
  get_filename_component(name ${path} NAME)
  file(READ ${path} text)
  file(CONFIGURE OUTPUT ${CLVET_GENERATED_DIR}/${name}.inc CONTENT "R\"clvet(@text@)clvet\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
endforeach()

add_executable(clvet-compiler main.cpp)
set_property(GLOBAL APPEND PROPERTY CLVET_SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
clvet_add_part(compiler OWN_FLAGS USES kernel)
target_include_directories(clvet_compiler SYSTEM PRIVATE ${CLVET_CLANG_INCLUDE_DIR})
target_link_libraries(clvet_compiler PUBLIC ${CLVET_CLANG_LIBRARY} ${CLVET_LLVM_LIBRARY})
# Not every distribution builds LLVM with run-time type information. GCC raises -Wnonnull falsely in Clang's headers.
target_compile_options(clvet_compiler PRIVATE -fno-rtti -Wno-nonnull)

target_link_libraries(clvet-compiler PRIVATE clvet_compiler)
set_target_properties(clvet-compiler PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CLVET_PRIVATE_DIR}
  INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS clvet-compiler DESTINATION ${CLVET_PRIVATE_DIR})
