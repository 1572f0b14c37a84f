# clvet_common: the code behind include/clvet/, which the layer, the helper and the command share.
add_library(clvet_common STATIC)
clvet_add_folders(clvet_common common)
target_link_libraries(clvet_common PUBLIC clvet_headers Threads::Threads)

# clvet_proof: the evaluator. It knows nothing of OpenCL objects, so tests can drive it alone.
add_library(clvet_proof STATIC)
clvet_add_folders(clvet_proof proof)
target_include_directories(clvet_proof PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(clvet_proof PUBLIC clvet_common)

# clvet_core: every other folder here but those of the small programs below, and the checks.
file(GLOB folders LIST_DIRECTORIES true CONFIGURE_DEPENDS *)
list(FILTER folders EXCLUDE REGEX "/(common|proof|exports|shim|symbolize|CMakeLists.txt)$")
add_library(clvet_core STATIC)
clvet_add_folders(clvet_core ${folders} ${PROJECT_SOURCE_DIR}/checks)
target_link_libraries(clvet_core PUBLIC clvet_proof ${CMAKE_DL_LIBS})

file(GLOB installers CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */install.cpp)
list(TRANSFORM installers REPLACE "(.*)/install.cpp" "CLVET_SUBSYSTEM(\\1)\n")
list(JOIN installers "" subsystems)
file(CONFIGURE OUTPUT ${CLVET_GENERATED_DIR}/generated/subsystem_list.inc CONTENT "${subsystems}")

# What is loaded into an application brings its own C++ runtime and hides it: drivers break on a second one.
function(clvet_loaded_into_applications target version_script)
  target_link_options(${target} PRIVATE -Wl,--exclude-libs,libstdc++.a:libgcc_eh.a,-z,nodelete,-Bsymbolic-functions
                                        -Wl,--version-script=${version_script})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${version_script})
  if(NOT CLVET_SANITIZE)
    target_link_options(${target} PRIVATE -static-libstdc++ -static-libgcc -Wl,-z,defs)
  endif()
endfunction()

add_library(clvet_layer SHARED)
clvet_add_folders(clvet_layer exports)
target_link_libraries(clvet_layer PRIVATE clvet_core)
set_target_properties(clvet_layer PROPERTIES OUTPUT_NAME clvet)
clvet_loaded_into_applications(clvet_layer ${CMAKE_CURRENT_SOURCE_DIR}/exports/exports.map)
# As a layer only, the library's own malloc and free must be the process's, not the hooks that it exports.
target_link_options(clvet_layer PRIVATE -Wl,--dynamic-list=${CMAKE_CURRENT_SOURCE_DIR}/exports/libc_symbols.list)
add_dependencies(clvet_layer clvet_shim clvet_unwind clvet-symbolize)

if(CLVET_SANITIZE)
  foreach(target clvet_common clvet_proof clvet_core)
    target_compile_options(${target} PUBLIC -fsanitize=${CLVET_SANITIZE} -fno-omit-frame-pointer)
    target_link_options(${target} PUBLIC -fsanitize=${CLVET_SANITIZE})
  endforeach()
endif()

add_library(clvet_shim SHARED shim/shim.cpp)
target_include_directories(clvet_shim PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(clvet_shim PRIVATE clvet_headers ${CMAKE_DL_LIBS})
set_target_properties(clvet_shim PROPERTIES OUTPUT_NAME OpenCL SOVERSION 1
                                            LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CLVET_PRIVATE_DIR}/shim)
clvet_loaded_into_applications(clvet_shim ${CLVET_GENERATED_DIR}/generated/shim.map)

add_library(clvet_unwind MODULE shim/unwind.cpp)
target_link_libraries(clvet_unwind PRIVATE ${CLVET_UNWIND_LIBRARY})
target_link_options(clvet_unwind PRIVATE -Wl,--as-needed)
set_target_properties(clvet_unwind PROPERTIES OUTPUT_NAME clvet-unwind
                                              LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CLVET_PRIVATE_DIR})

add_executable(clvet-symbolize symbolize/main.cpp)
target_link_libraries(clvet-symbolize PRIVATE clvet_common ${CLVET_DW_LIBRARY})
set_target_properties(clvet-symbolize PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${CLVET_PRIVATE_DIR})

install(TARGETS clvet_layer LIBRARY DESTINATION lib)
install(TARGETS clvet_shim LIBRARY DESTINATION ${CLVET_PRIVATE_DIR}/shim)
install(TARGETS clvet_unwind clvet-symbolize DESTINATION ${CLVET_PRIVATE_DIR})
