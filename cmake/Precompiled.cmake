# Half of an unoptimised file's compile time goes on libraries' headers, so the presets compile
# those once. The project's own headers stay out: the compiler would take them for a library's.

# gRPC asks for it, and Clang holds the headers and all their users to the same.
if(UNIX AND NOT EMSCRIPTEN)
  set(sinew_thread_flag -pthread)
endif()

# sinew_precompile(NAME HEADERS ... LIBRARIES ...)
function(sinew_precompile name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;LIBRARIES")
  file(CONFIGURE OUTPUT ${name}.cc CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc)
  set_target_properties(${name} PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)
  target_link_libraries(${name} PRIVATE sinew_proto ${arg_LIBRARIES})
  target_compile_options(${name} PRIVATE ${sinew_thread_flag})
  target_precompile_headers(${name} PRIVATE
    <algorithm> <chrono> <cmath> <condition_variable> <deque> <filesystem> <fstream> <functional>
    <map> <memory> <numeric> <random> <ranges> <set> <span> <thread> <variant>
    <absl/container/flat_hash_map.h> <absl/container/flat_hash_set.h> <absl/status/statusor.h>
    <absl/strings/str_cat.h> <absl/strings/str_format.h> <absl/strings/str_join.h>
    <sinew/v1/scenario.pb.h> <sinew/v1/service.pb.h> ${arg_HEADERS})
endfunction()

# Compiles TARGET with the headers NAME. If only one of the two is optimised, g++ warns and reads the
# headers again, and Clang fails.
function(sinew_reuse_headers target name)
  if(SINEW_PRECOMPILE)
    set_target_properties(${target} PROPERTIES PRECOMPILE_HEADERS_REUSE_FROM ${name})
    target_include_directories(${target} SYSTEM PRIVATE
      ${PROJECT_BINARY_DIR}/proto $<TARGET_PROPERTY:protobuf::libprotobuf,INTERFACE_INCLUDE_DIRECTORIES>)
    target_compile_options(${target} PRIVATE ${sinew_thread_flag} $<$<CXX_COMPILER_ID:GNU>:-Wno-error=invalid-pch>)
    add_dependencies(${target} ${name})
  endif()
endfunction()
