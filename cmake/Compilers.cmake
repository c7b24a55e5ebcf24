# The flags that differ between compilers. MSVC is also true of clang-cl.
#
#   sinew_exact_flags    for whatever includes the public headers, and must give the same bits
#   sinew_warning_flags  for the project's own targets

if(MSVC)
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    set(sinew_exact_flags /clang:-ffp-contract=off)
  elseif(MSVC_VERSION GREATER_EQUAL 1930)
    add_compile_options(/fp:precise) # A game's own flags may have /fp:fast.
    add_compile_definitions(__builtin_prefetch=__noop) # No result depends on it.
  else()
    message(FATAL_ERROR "This MSVC may fuse multiply-adds, which changes the bits; use 2022 or later")
  endif()
  add_compile_options(/bigobj /utf-8 /permissive- /Zc:__cplusplus)
  add_compile_definitions(NOMINMAX _CRT_SECURE_NO_WARNINGS)
  # 4068 and 5030 are for the pragmas and attributes by which g++ and Clang unroll and inline.
  set(sinew_warning_flags /W3 /wd4068 /wd5030 $<$<BOOL:${SINEW_WERROR}>:/WX>)
  return()
endif()

set(sinew_exact_flags -ffp-contract=off)
if(NOT WIN32 AND NOT EMSCRIPTEN)
  # Any of the libraries may end up in a shared one. CMake's own switch would give programs another
  # flag, and they could not share precompiled headers.
  set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
  add_compile_options(-fPIC $<$<NOT:$<BOOL:${APPLE}>>:-fno-semantic-interposition>)
endif()
if(NOT PROJECT_IS_TOP_LEVEL)
  add_compile_options(-fno-fast-math) # A game's own flags may have it.
endif()
add_compile_options(-fno-math-errno)
set(sinew_warning_flags
  -Wall -Wextra -Wshadow -Wnon-virtual-dtor -Wno-missing-field-initializers -Wno-psabi
  $<$<BOOL:${SINEW_WERROR}>:-Werror>
  # Clang blames a caller of std::stable_sort for what libstdc++ calls in turn.
  $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)

if(NOT PROJECT_IS_TOP_LEVEL OR NOT CMAKE_HOST_UNIX)
  return()
endif()

find_program(SINEW_CCACHE ccache)
if(SINEW_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    set(checkout ${PROJECT_SOURCE_DIR})
    add_compile_options(-fpch-preprocess -fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=)
  else()
    # Clang's precompiled headers hold the checkout's path, so clones cannot share them.
    set(checkout /nowhere)
    add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,Clang>:SHELL:-Xclang -fno-pch-timestamp>")
  endif()
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_CURRENT_LIST_DIR}/compile-cached ${checkout} ${SINEW_CCACHE})
endif()

if(NOT CMAKE_CROSSCOMPILING AND NOT APPLE)
  include(CheckLinkerFlag)
  check_linker_flag(CXX -fuse-ld=mold SINEW_HAS_MOLD)
  if(SINEW_HAS_MOLD)
    add_link_options(-fuse-ld=mold)
  endif()
endif()
