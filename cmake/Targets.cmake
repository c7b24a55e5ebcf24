# How every target of the project is compiled.

include(GNUInstallDirs)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set_property(CACHE CMAKE_BUILD_TYPE PROPERTY VALUE Release)
endif()
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
include(${CMAKE_CURRENT_LIST_DIR}/Compilers.cmake)

# What a user's target needs to include the public headers and get the same bits from them.
add_library(sinew_options INTERFACE)
target_include_directories(sinew_options INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_compile_features(sinew_options INTERFACE cxx_std_20)
target_compile_options(sinew_options INTERFACE ${sinew_exact_flags})

if(SINEW_SANITIZE)
  include(${CMAKE_CURRENT_LIST_DIR}/Sanitizers.cmake)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/Precompiled.cmake)

# Gives one of the project's own targets its warnings, and the headers that are not public. These
# come first, so that no header of a project above this one is taken for one of them.
function(sinew_own_target target)
  target_include_directories(${target} BEFORE PRIVATE ${PROJECT_SOURCE_DIR})
  target_compile_options(${target} PRIVATE ${sinew_warning_flags})
endfunction()

# Highway includes a kernel's file again for every SIMD target, so each is compiled alone.
function(sinew_compile_kernel source)
  set(options)
  if(SINEW_SANITIZE)
    # Unoptimised, every operation on lanes would copy its operands through AddressSanitizer. The
    # other two flags take a third off the time that these files then need.
    set(options -O1 -fno-sanitize-address-use-after-scope -fsanitize-address-outline-instrumentation)
  elseif(EMSCRIPTEN)
    set(options -O2) # Though the rest is compiled for size.
  elseif(WIN32)
    # Without SSE4 it then takes one lane at a time. Four emulated lanes are far slower to compile.
    set(options -DHWY_BROKEN_EMU128=1)
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    # g++'s generic tuning copies structs 16 bytes at a time, and the 32-byte load that follows has
    # to wait for both halves. This one copies whole vectors. It adds no instruction to any target.
    set(options -mtune=icelake-server)
  endif()
  set_source_files_properties(${source} PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS "${options}")
endfunction()

# Gives TARGET its `sources`, and every .cc file in and below `folders` but for a main.cc.
#
# Most of a small file's compile time goes on headers, so the files of one folder are compiled as
# one unit. Names in anonymous namespaces must therefore be unique within a folder.
function(sinew_compile target sources folders)
  foreach(folder IN LISTS folders)
    file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folder}/*.cc)
    list(FILTER found EXCLUDE REGEX "(^|/)(main\\.cc$|node_modules/)")
    list(APPEND sources ${found})
  endforeach()
  target_sources(${target} PRIVATE ${sources})
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER "in_${folder}" unit)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
    if(source MATCHES "_kernel\\.cc$")
      sinew_compile_kernel(${source})
    endif()
  endforeach()
  sinew_own_target(${target})
  sinew_reuse_headers(${target} sinew_headers)
endfunction()

# sinew_library(NAME [FOLDERS ...] [SOURCES ...] [PUBLIC ...] [PRIVATE ...])
function(sinew_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;SOURCES;PUBLIC;PRIVATE")
  add_library(${name} STATIC)
  target_link_libraries(${name} PUBLIC sinew_options ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  sinew_compile(${name} "${arg_SOURCES}" "${arg_FOLDERS}")
endfunction()

# sinew_program(NAME [FOLDERS ...] [SOURCES ...] LIBRARIES ...)
function(sinew_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;SOURCES;LIBRARIES")
  add_executable(${name})
  target_link_libraries(${name} PRIVATE sinew_options ${arg_LIBRARIES})
  sinew_compile(${name} "${arg_SOURCES}" "${arg_FOLDERS}")
endfunction()
