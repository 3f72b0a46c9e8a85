# Under pip, ./setup still chooses the backend and gets Kokkos and chemfiles. It installs nothing.

separate_arguments(setup_options UNIX_COMMAND "$ENV{KERNOS_SETUP}")
execute_process(COMMAND bash ${PROJECT_SOURCE_DIR}/setup --kokkos-only ${setup_options}
                OUTPUT_VARIABLE found RESULT_VARIABLE has_failed OUTPUT_STRIP_TRAILING_WHITESPACE)
if(has_failed)
  message(FATAL_ERROR "There is no Kokkos for this build; the lines from setup above say why.")
endif()
string(REPLACE "\n" ";" found "${found}")
list(POP_FRONT found kokkos_dir path)
set(Kokkos_DIR ${kokkos_dir} CACHE PATH "Kokkos's CMake package" FORCE)

# What ./setup would have passed on: a base folder that lets clones share ccache, and nvcc's place.
set(build_environment env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR})
if(NOT path STREQUAL "$ENV{PATH}")
  set(ENV{PATH} ${path})
  list(APPEND build_environment PATH=${path})
endif()
