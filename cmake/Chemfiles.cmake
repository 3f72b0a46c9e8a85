# Finds chemfiles: the user's, or the one that ./setup has put into its cache.

set(kernos_cache $ENV{HOME}/.cache/kernos)
if(DEFINED ENV{KERNOS_CACHE})
  set(kernos_cache $ENV{KERNOS_CACHE})
elseif(DEFINED ENV{XDG_CACHE_HOME})
  set(kernos_cache $ENV{XDG_CACHE_HOME}/kernos)
endif()
set(places ${chemfiles_ROOT} $ENV{chemfiles_ROOT} ${kernos_cache}/chemfiles)
find_path(CHEMFILES_HEADERS chemfiles/FormatFactory.hpp HINTS ${places} PATH_SUFFIXES include)
find_library(CHEMFILES_LIBRARY chemfiles HINTS ${places} PATH_SUFFIXES lib)
if(NOT CHEMFILES_HEADERS OR NOT CHEMFILES_LIBRARY)
  message(FATAL_ERROR "chemfiles 0.10 is missing. `./setup --kokkos-only` gets it from PyPI. For one "
                      "from elsewhere, such as conda-forge's chemfiles-lib, set chemfiles_ROOT.")
endif()
file(STRINGS ${CHEMFILES_HEADERS}/chemfiles/config.h version_line REGEX "CHEMFILES_VERSION \"")
string(REGEX MATCH "[0-9]+[.0-9]+" chemfiles_VERSION "${version_line}")
add_library(chemfiles INTERFACE IMPORTED)
target_include_directories(chemfiles INTERFACE ${CHEMFILES_HEADERS})
target_link_libraries(chemfiles INTERFACE ${CHEMFILES_LIBRARY})

# The library is built as C++11, where it has a string_view of its own.
set(chemfiles_definitions nssv_CONFIG_SELECT_STRING_VIEW=nssv_STRING_VIEW_NONSTD)
# The wheel's also has libstdc++'s older std::string, which its symbols call Ss.
file(STRINGS ${CHEMFILES_LIBRARY} old_symbol LIMIT_COUNT 1 REGEX "_ZN9chemfiles9SelectionC1ESs")
if(old_symbol)
  list(APPEND chemfiles_definitions _GLIBCXX_USE_CXX11_ABI=0)
endif()

# The cache may be cleared, so its library is installed too.
cmake_path(IS_PREFIX kernos_cache ${CHEMFILES_LIBRARY} NORMALIZE chemfiles_comes_along)
function(kernos_install_chemfiles folder)
  if(chemfiles_comes_along)
    install(FILES ${CHEMFILES_LIBRARY} DESTINATION ${folder})
    install(FILES ${CHEMFILES_HEADERS}/../LICENSE DESTINATION ${folder} RENAME LICENSE.chemfiles)
  endif()
endfunction()
