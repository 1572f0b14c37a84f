# What is installed besides the programs and libraries, and the Debian package.

include(CMakePackageConfigHelpers)

# The build tree gets these too, so that it serves as a prefix for find_package(clvet).
foreach(header clvet.h gtest.hpp)
  configure_file(include/clvet/${header} include/clvet/${header} COPYONLY)
  install(FILES include/clvet/${header} DESTINATION include/clvet)
endforeach()
configure_file(scripts/cmake/package/clvetConfig.cmake lib/cmake/clvet/clvetConfig.cmake COPYONLY)
write_basic_package_version_file(lib/cmake/clvet/clvetConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/lib/cmake DESTINATION lib)

install(FILES LICENSE DESTINATION share/doc/clvet RENAME copyright)
install(DIRECTORY docs/ DESTINATION share/doc/clvet)

# The pytest plugin, where Debian's Python looks. A wheel brings its own copy and leaves this component out.
set(python_folder lib/python3/dist-packages)
set(metadata ${PROJECT_BINARY_DIR}/python/clvet-${PROJECT_VERSION}.dist-info)
file(WRITE ${metadata}/METADATA "Metadata-Version: 2.1\nName: clvet\nVersion: ${PROJECT_VERSION}\n")
file(WRITE ${metadata}/entry_points.txt "[pytest11]\nclvet.plugin = clvet.plugin\n")
install(DIRECTORY python/clvet ${metadata} DESTINATION ${python_folder} COMPONENT python PATTERN __pycache__ EXCLUDE)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The clvet authors")
set(CPACK_PACKAGE_DESCRIPTION "Checks the calls and kernel launches of an unmodified OpenCL program.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The loader is opened at run time, so dpkg-shlibdeps cannot see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS python3-pytest)
include(CPack)
