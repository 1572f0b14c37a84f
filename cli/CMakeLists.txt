file(READ html/style.css CLVET_STYLE)
configure_file(html/style.hpp.in ${CLVET_GENERATED_DIR}/generated/html_style.hpp @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS html/style.css)

# These parts never appear in an application's stacks, so a release spends no time on their line tables.
add_compile_options($<$<CONFIG:Release>:-g0>)

clvet_add_part(cli_support FOLDER support USES formats)
clvet_add_part(cli_log FOLDER log USES cli_support)
clvet_add_part(cli_review FOLDER review COLD USES cli_log)
clvet_add_part(cli_formats FOLDER formats COLD USES cli_review)
clvet_add_part(cli_html FOLDER html COLD USES cli_formats)
clvet_add_part(cli_report FOLDER report COLD USES cli_html)
clvet_add_part(cli_run FOLDER run COLD USES cli_report stored)
clvet_add_part(cli_diff FOLDER diff COLD USES cli_report stored)
clvet_add_part(cli_replay FOLDER replay COLD USES cli_diff cli_run kernel)
clvet_add_part(cli_doctor FOLDER doctor COLD USES cli_run)
clvet_add_part(cli_help FOLDER help COLD USES cli_support)
clvet_add_part(cli_check FOLDER check COLD USES cli_formats kernel)
clvet_add_part(cli_profile FOLDER profile COLD USES cli_support)
clvet_add_part(cli FOLDER main TYPE EXECUTABLE USES cli_check cli_doctor cli_help cli_profile cli_replay)
set_target_properties(clvet_cli PROPERTIES OUTPUT_NAME clvet)

# Only the reading of logs takes time to run. The rest would take longer to optimise than it is worth.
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
