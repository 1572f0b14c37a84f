# clvet_command: all of the command but its argument parser, so that unit tests can link it.
add_library(clvet_command STATIC)
clvet_add_folders(clvet_command support log run)
target_include_directories(clvet_command PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(clvet_command PUBLIC clvet_common ${CMAKE_DL_LIBS})

add_executable(clvet)
clvet_add_folders(clvet main)
target_link_libraries(clvet PRIVATE clvet_command)
# The command runs with the application's LD_LIBRARY_PATH, which may hold an older libstdc++.
target_link_options(clvet PRIVATE -static-libstdc++ -static-libgcc)
