# Warnings, floating-point rules and ccache, for every target.

find_program(KERNOS_CCACHE ccache)
if(KERNOS_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${KERNOS_CCACHE})
endif()
list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER ${build_environment})

add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wdouble-promotion -Wnon-virtual-dtor $<$<BOOL:${KERNOS_WERROR}>:-Werror>)

# The code asks for fused multiply-adds by name. Left to the compiler, a cell would round
# differently in a vector loop, at a row's end and on a GPU. sqrt only vectorises without errno.
add_compile_options(-ffp-contract=off -fno-math-errno)

# Or position-independent code would not inline a file's own functions.
add_compile_options(-fno-semantic-interposition)

# From release 13 on, g++ sees an overrun in the formatting of fmt 9 that is not there.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13
   AND fmt_VERSION VERSION_LESS 10)
  add_compile_options(-Wno-array-bounds -Wno-stringop-overflow)
endif()

# g++ takes the files of a unit for headers, where an unnamed namespace would be a mistake.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-subobject-linkage>)
endif()

# For code that is no kernel, in a release build: more would only take longer to compile.
function(kernos_optimise target level)
  if(NOT KERNOS_SANITIZE)
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O${level}>)
  elseif(NOT target STREQUAL kernos-tests)
    target_compile_options(${target} PRIVATE -O0)
  endif()
endfunction()

if(KERNOS_SANITIZE)
  add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()
