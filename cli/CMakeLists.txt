# Reading logs. It is several times quicker than nlohmann-json, which writes them.
clvet_require_header(rapidjson/reader.h rapidjson-dev)

file(READ html/style.css CLVET_STYLE)
configure_file(html/style.hpp.in ${CLVET_GENERATED_DIR}/generated/html_style.hpp @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS html/style.css)

# clvet_command: all of the command but its argument parser, so that unit tests can link it.
add_library(clvet_command STATIC)
clvet_add_folders(clvet_command support log run review report formats html help doctor)
target_include_directories(clvet_command PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(clvet_command PUBLIC clvet_common ${CMAKE_DL_LIBS})

add_executable(clvet)
clvet_add_folders(clvet main)
# Parsing arguments takes no time to run, and optimising the parser takes long.
target_compile_options(clvet PRIVATE -O0)
target_link_libraries(clvet PRIVATE clvet_command)
# The command runs with the application's LD_LIBRARY_PATH, which may hold an older libstdc++.
target_link_options(clvet PRIVATE -static-libstdc++ -static-libgcc)

set(manual_folder ${PROJECT_BINARY_DIR}/share/man/man1)
set(completion_folder ${PROJECT_BINARY_DIR}/share/bash-completion/completions)
add_custom_command(
  TARGET clvet POST_BUILD
  COMMAND ${CMAKE_COMMAND} -E make_directory ${manual_folder} ${completion_folder}
  COMMAND clvet manual > ${manual_folder}/clvet.1
  COMMAND clvet completion > ${completion_folder}/clvet)

install(TARGETS clvet DESTINATION bin)
install(FILES ${manual_folder}/clvet.1 DESTINATION share/man/man1)
install(FILES ${completion_folder}/clvet DESTINATION share/bash-completion/completions)
