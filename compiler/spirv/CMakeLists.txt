# These parts read SPIR-V and edit its words. They need nothing of LLVM.

find_path(CLVET_SPIRV_INCLUDE_DIR spirv/unified1/spirv.core.grammar.json)
if(NOT CLVET_SPIRV_INCLUDE_DIR)
  clvet_missing("Khronos's headers and grammar of SPIR-V" "spirv-headers")
endif()
clvet_generate(generate_spirv.py ${CLVET_SPIRV_INCLUDE_DIR})
target_include_directories(clvet_headers SYSTEM INTERFACE ${CLVET_SPIRV_INCLUDE_DIR})

clvet_add_part(spirv_module FOLDER module COLD USES kernel)
clvet_add_part(spirv_catalog FOLDER catalog COLD USES spirv_module)
clvet_add_part(spirv_summary FOLDER summary COLD USES spirv_catalog algebra)
clvet_add_part(spirv_twin FOLDER twin COLD USES spirv_catalog)
clvet_add_part(spirv COLD USES spirv_summary spirv_twin)
