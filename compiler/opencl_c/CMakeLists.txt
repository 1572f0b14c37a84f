# These parts read OpenCL C, and are the only code that links Clang.

include(FindClang.cmake)

# The helper carries Clang's OpenCL header, so that it needs only the shared libraries at run time.
file(READ ${CLVET_OPENCL_BASE_HEADER} base_header)
file(CONFIGURE OUTPUT ${CLVET_GENERATED_DIR}/opencl_c_base.inc CONTENT "R\"clvet(@base_header@)clvet\"\n" @ONLY)

include_directories(SYSTEM ${CLVET_CLANG_INCLUDE_DIR})
# Not every distribution builds LLVM with run-time type information. GCC raises -Wnonnull falsely in Clang's headers.
add_compile_options(-fno-rtti -Wno-nonnull)
clvet_precompile(clang ${CLVET_STANDARD_HEADERS} <clang/AST/ASTContext.h> <clang/AST/Attr.h> <clang/AST/Expr.h>)

function(clvet_add_clang_part name)
  clvet_add_part(${name} ${ARGN})
  target_link_libraries(clvet_${name} PUBLIC ${CLVET_CLANG_LIBRARY} ${CLVET_LLVM_LIBRARY})
  # Clang's headers take seconds to parse, so a part is one unit however many folders it has.
  get_target_property(sources clvet_${name} SOURCES)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${name})
endfunction()

clvet_add_clang_part(frontend FOLDER frontend COLD USES kernel)
clvet_add_clang_part(catalog FOLDER catalog COLD USES frontend)
clvet_add_clang_part(analysis FOLDER analysis COLD USES catalog)
clvet_add_clang_part(summary FOLDER summary COLD USES analysis algebra)
clvet_add_clang_part(rewrite FOLDER rewrite COLD USES analysis device)
clvet_add_clang_part(opencl_c COLD USES summary rewrite spirv)

# The translator must be of Clang's own version, and not every distribution has one for each.
find_library(CLVET_SPIRV_TRANSLATOR NAMES libLLVMSPIRVLib.so.${CLVET_CLANG_VERSION})
find_path(CLVET_SPIRV_TRANSLATOR_INCLUDE_DIR LLVMSPIRVLib/LLVMSPIRVLib.h)
if(CLVET_SPIRV_TRANSLATOR AND CLVET_SPIRV_TRANSLATOR_INCLUDE_DIR)
  target_compile_definitions(clvet_opencl_c PRIVATE CLVET_HAS_SPIRV_TRANSLATOR)
  target_include_directories(clvet_opencl_c SYSTEM PRIVATE ${CLVET_SPIRV_TRANSLATOR_INCLUDE_DIR})
  target_link_libraries(clvet_opencl_c PUBLIC ${CLVET_SPIRV_TRANSLATOR})
else()
  message(WARNING "C++ for OpenCL will not be checked without libllvmspirvlib-${CLVET_CLANG_VERSION}-dev")
endif()
