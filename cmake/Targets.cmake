# How every target of the project is compiled.

include(GNUInstallDirs)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set_property(CACHE CMAKE_BUILD_TYPE PROPERTY VALUE Release)
endif()
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 64)
set(CMAKE_CXX_EXTENSIONS OFF)
# Any of the libraries may end up in a shared one. CMake's own switch would give programs another
# flag, and they could not share precompiled headers.
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
add_compile_options(-fPIC -fno-semantic-interposition)
if(NOT PROJECT_IS_TOP_LEVEL)
  add_compile_options(-fno-fast-math) # A game's own flags may have it.
endif()
add_compile_options(-fno-math-errno)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

find_program(SINEW_CCACHE ccache)
if(PROJECT_IS_TOP_LEVEL AND SINEW_CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER ${SINEW_CCACHE})
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_CROSSCOMPILING)
  include(CheckLinkerFlag)
  check_linker_flag(CXX -fuse-ld=mold SINEW_HAS_MOLD)
  if(SINEW_HAS_MOLD)
    add_link_options(-fuse-ld=mold)
  endif()
endif()

# What a target needs to include the project's headers and get the same bits from them.
add_library(sinew_options INTERFACE)
set(sinew_internal_headers ${CMAKE_INSTALL_INCLUDEDIR}/sinew/internal)
target_include_directories(sinew_options INTERFACE
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}> $<INSTALL_INTERFACE:${sinew_internal_headers}>)
target_compile_features(sinew_options INTERFACE cxx_std_20)
target_compile_options(sinew_options INTERFACE -ffp-contract=off)

if(SINEW_SANITIZE)
  include(${CMAKE_CURRENT_LIST_DIR}/Sanitizers.cmake)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/Messages.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Precompiled.cmake)

function(sinew_warnings target)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wshadow -Wnon-virtual-dtor -Wno-missing-field-initializers -Wno-psabi
    $<$<BOOL:${SINEW_WERROR}>:-Werror>)
  # Clang blames a caller of std::stable_sort for what libstdc++ calls in turn.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
endfunction()

# sinew_library(NAME SOURCES ... [KERNELS ...] [PUBLIC ...] [PRIVATE ...])
#
# Most of a file's compile time goes on protobuf's headers, so a target's SOURCES are joined
# into unity files: names in anonymous namespaces must be unique within a target. Highway includes
# each of the KERNELS again for every SIMD target, so those stay apart.
function(sinew_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;KERNELS;PUBLIC;PRIVATE")
  add_library(${name} STATIC ${arg_SOURCES} ${arg_KERNELS})
  target_link_libraries(${name} PUBLIC sinew_options ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  sinew_warnings(${name})
  sinew_reuse_headers(${name} sinew_headers)
  if(arg_KERNELS)
    target_link_libraries(${name} PRIVATE sinew_highway)
    set_source_files_properties(${arg_KERNELS} PROPERTIES
      SKIP_UNITY_BUILD_INCLUSION ON SKIP_PRECOMPILE_HEADERS ON)
    # g++'s generic tuning copies structs 16 bytes at a time, and the 32-byte load that follows has
    # to wait for both halves. This one copies whole vectors. It adds no instruction to any target.
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
      set_source_files_properties(${arg_KERNELS} PROPERTIES COMPILE_OPTIONS -mtune=icelake-server)
    endif()
    # Unoptimised, every operation on lanes would copy its operands through AddressSanitizer. The
    # other two flags take a third off the time that these files then need.
    if(SINEW_SANITIZE)
      set_source_files_properties(${arg_KERNELS} PROPERTIES COMPILE_OPTIONS
        "-O1;-fno-sanitize-address-use-after-scope;-fsanitize-address-outline-instrumentation")
    endif()
  endif()
endfunction()

# sinew_program(NAME SOURCES ... LIBRARIES ...)
function(sinew_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE sinew_options ${arg_LIBRARIES})
  sinew_warnings(${name})
  sinew_reuse_headers(${name} sinew_headers)
endfunction()
