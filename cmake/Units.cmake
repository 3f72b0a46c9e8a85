# Most of a file's compile time goes into the headers of Kokkos, fmt or JSON. So the files of a
# folder or two are compiled as one unit, which reads those headers once.

# kernos_unit(TARGET NAME PATTERN...) adds the files that match to the target.
# CMake's own unity builds name files by absolute paths, which would keep clones from sharing ccache.
function(kernos_unit target name)
  file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  if(NOT KERNOS_UNITS)
    target_sources(${target} PRIVATE ${files})
    return()
  endif()
  # src and tests are on the include path.
  file(RELATIVE_PATH folder ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  string(REGEX REPLACE "^(src|tests)/" "" folder "${folder}/")
  list(TRANSFORM files REPLACE "(.+)" "#include \"${folder}\\1\"\n")
  list(JOIN files "" text)
  set(unit ${CMAKE_BINARY_DIR}/kernos_units/${name}.cpp)
  file(CONFIGURE OUTPUT ${unit} CONTENT "${text}")
  target_sources(${target} PRIVATE ${unit})
endfunction()
