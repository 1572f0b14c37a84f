# The library that is loaded into applications. A call flows through entry, checks, report, launch, the driver and track.
clvet_add_part(runtime FOLDER runtime USES formats)
clvet_add_part(model FOLDER model USES runtime prover)
clvet_add_part(report FOLDER report USES model)
clvet_add_part(track FOLDER track USES report)
clvet_add_part(launch FOLDER launch USES track)
clvet_add_part(host FOLDER host USES track)
clvet_add_part(postmortem FOLDER postmortem USES host)
clvet_add_part(checks FOLDER ../checks USES model host)
clvet_add_part(layer FOLDER entry TYPE SHARED USES checks launch postmortem)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/entry/exports)
set_target_properties(clvet_layer PROPERTIES OUTPUT_NAME clvet)
clvet_loaded_into_applications(clvet_layer ${exports}/exports.map)
# As a layer only, the library's own malloc and free must be the process's, not the hooks that it exports.
target_link_options(clvet_layer PRIVATE -Wl,--dynamic-list=${exports}/libc_symbols.list)
add_dependencies(clvet_layer clvet_shim clvet_unwind clvet_symbolize)
install(TARGETS clvet_layer LIBRARY DESTINATION lib)
target_link_options(clvet_layer PRIVATE -Wl,--start-group)
