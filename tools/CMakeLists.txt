# Small binaries that the layer and the command start or load.
set(private_folder ${PROJECT_BINARY_DIR}/${CLVET_PRIVATE_DIR})

# The stand-in libOpenCL.so.1, for loaders that know no layers. It needs only headers, and is never sanitized.
clvet_add_part(shim FOLDER shim TYPE SHARED OWN_FLAGS USES api)
set_target_properties(clvet_shim PROPERTIES OUTPUT_NAME OpenCL SOVERSION 1 LINK_LIBRARIES clvet_headers
                                            LIBRARY_OUTPUT_DIRECTORY ${private_folder}/shim)
target_link_libraries(clvet_shim PRIVATE ${CMAKE_DL_LIBS})
clvet_loaded_into_applications(clvet_shim ${CLVET_GENERATED_DIR}/generated/shim.map)
install(TARGETS clvet_shim LIBRARY DESTINATION ${CLVET_PRIVATE_DIR}/shim)

clvet_add_part(unwind FOLDER unwind TYPE MODULE OWN_FLAGS)
target_link_libraries(clvet_unwind PRIVATE ${CLVET_UNWIND_LIBRARY})
target_link_options(clvet_unwind PRIVATE -Wl,--as-needed)
set_target_properties(clvet_unwind PROPERTIES OUTPUT_NAME clvet-unwind LIBRARY_OUTPUT_DIRECTORY ${private_folder})

clvet_add_part(dwarf FOLDER dwarf COLD)
target_link_libraries(clvet_dwarf PUBLIC ${CLVET_DW_LIBRARY})
clvet_add_part(debuginfo FOLDER debuginfo TYPE EXECUTABLE COLD USES dwarf kernel)
set_target_properties(clvet_debuginfo PROPERTIES OUTPUT_NAME clvet-debuginfo RUNTIME_OUTPUT_DIRECTORY ${private_folder})
clvet_add_part(symbolize FOLDER symbolize TYPE EXECUTABLE COLD USES dwarf formats)
set_target_properties(clvet_symbolize PROPERTIES OUTPUT_NAME clvet-symbolize RUNTIME_OUTPUT_DIRECTORY ${private_folder})

install(TARGETS clvet_unwind clvet_symbolize clvet_debuginfo DESTINATION ${CLVET_PRIVATE_DIR})
