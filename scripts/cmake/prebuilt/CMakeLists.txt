# Installs an existing build tree, so that a wheel can be made without compiling again:
#   pip wheel . --config-settings cmake.source-dir=scripts/cmake/prebuilt --config-settings cmake.define.CLVET_BUILD=$PWD/build
cmake_minimum_required(VERSION 3.22)
project(clvet_prebuilt LANGUAGES NONE)

if(NOT EXISTS "${CLVET_BUILD}/cmake_install.cmake")
  message(FATAL_ERROR "CLVET_BUILD must be the absolute path of a build tree of clvet, not '${CLVET_BUILD}'")
endif()
install(SCRIPT "${CLVET_BUILD}/cmake_install.cmake")
