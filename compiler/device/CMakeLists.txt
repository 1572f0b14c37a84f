# Every .cl file here becomes a module of the device library, which library.cpp finds by name.
file(GLOB module_paths CONFIGURE_DEPENDS *.cl)
set(modules "")
foreach(path IN LISTS module_paths)
  get_filename_component(name ${path} NAME_WE)
  file(READ ${path} text)
  string(APPEND modules "Module{\"${name}\", R\"clvet(${text})clvet\"},\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
endforeach()
file(CONFIGURE OUTPUT ${CLVET_GENERATED_DIR}/device_modules.inc CONTENT "@modules@" @ONLY)

clvet_add_part(device USES kernel)
