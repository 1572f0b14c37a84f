# What the layer, the helper and the command share.
clvet_add_part(base FOLDER base)
clvet_add_part(api FOLDER api USES base)
clvet_add_part(formats FOLDER formats COLD USES api)
clvet_add_part(stored FOLDER stored USES formats)
clvet_add_part(kernel FOLDER kernel COLD USES base)

target_link_libraries(clvet_base PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(clvet_stored PUBLIC ${CLVET_ZSTD_LIBRARY})
target_link_options(clvet_stored INTERFACE -Wl,--exclude-libs,libzstd.a)

# Every other part uses this one, and so inherits the sanitizers.
if(CLVET_SANITIZE)
  target_compile_options(clvet_base PUBLIC -fsanitize=${CLVET_SANITIZE} -fno-omit-frame-pointer)
  target_link_options(clvet_base PUBLIC -fsanitize=${CLVET_SANITIZE})
endif()
