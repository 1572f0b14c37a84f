clvet_add_unit_tests(prover clvet_prover clvet_opencl_c)

# Without these two, the tests of SPIR-V skip.
string(REGEX MATCH "[0-9]+$" llvm_version "${CLVET_SPIRV_TRANSLATOR}")
find_program(CLVET_CLANG clang-${llvm_version})
find_program(CLVET_LLVM_SPIRV llvm-spirv-${llvm_version})
set_property(DIRECTORY APPEND PROPERTY COMPILE_DEFINITIONS
  CLVET_CLANG="${CLVET_CLANG}" CLVET_LLVM_SPIRV="${CLVET_LLVM_SPIRV}")
