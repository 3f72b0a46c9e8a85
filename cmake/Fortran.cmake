# A compiled module suits only its own compiler, so the project that uses Kernos compiles it.
function(kernos_add_fortran_module source)
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  if(NOT Fortran IN_LIST languages OR TARGET Kernos::fortran)
    return()
  endif()
  set(modules ${CMAKE_CURRENT_BINARY_DIR}/kernos_modules)
  add_library(kernos_fortran STATIC EXCLUDE_FROM_ALL ${source})
  set_target_properties(kernos_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${modules}
                        POSITION_INDEPENDENT_CODE ON COMPILE_OPTIONS "")
  target_include_directories(kernos_fortran INTERFACE ${modules})
  target_link_libraries(kernos_fortran PUBLIC Kernos::c)
  add_library(Kernos::fortran ALIAS kernos_fortran)
endfunction()
