# Reading logs. It is several times quicker than nlohmann-json, which writes them.
clvet_require_header(rapidjson/reader.h rapidjson-dev)

file(READ html/style.css CLVET_STYLE)
configure_file(html/style.hpp.in ${CLVET_GENERATED_DIR}/generated/html_style.hpp @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS html/style.css)

clvet_add_part(cli FOLDER main TYPE EXECUTABLE USES command)
set_target_properties(clvet_cli PROPERTIES OUTPUT_NAME clvet)
# All of the command but its argument parser, so that unit tests can link it.
clvet_add_part(command USES formats)

# Parsing arguments takes no time to run, and optimising the parser takes long.
target_compile_options(clvet_cli PRIVATE -O0)
# The command runs with the application's LD_LIBRARY_PATH, which may hold an older libstdc++.
target_link_options(clvet_cli PRIVATE -static-libstdc++ -static-libgcc)

set(manual_folder ${PROJECT_BINARY_DIR}/share/man/man1)
set(completion_folder ${PROJECT_BINARY_DIR}/share/bash-completion/completions)
add_custom_command(
  TARGET clvet_cli POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E make_directory ${manual_folder} ${completion_folder}
  COMMAND clvet_cli manual > ${manual_folder}/clvet.1
  COMMAND clvet_cli completion > ${completion_folder}/clvet)

install(TARGETS clvet_cli DESTINATION bin)
install(FILES ${manual_folder}/clvet.1 DESTINATION share/man/man1)
install(FILES ${completion_folder}/clvet DESTINATION share/bash-completion/completions)
