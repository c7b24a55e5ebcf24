# The engine: no gRPC, no clock and no files. .ci/check-includes holds its folders in order.

# Apart, so that a client can write recordings and quote text without the engine.
sinew_library(sinew_format FOLDERS format PUBLIC protobuf::libprotobuf absl::function_ref
  PRIVATE absl::str_format)
set_source_files_properties(format/version.cc PROPERTIES
  COMPILE_DEFINITIONS SINEW_VERSION="${PROJECT_VERSION}" SKIP_PRECOMPILE_HEADERS ON)
if(NOT engine IN_LIST sinew_components)
  return()
endif()

add_library(sinew_highway INTERFACE)
target_link_libraries(sinew_highway INTERFACE hwy::hwy)
target_compile_definitions(sinew_highway INTERFACE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # Highway marks its NEON functions +crypto, and g++ will not inline those into the constructors
  # that it writes itself unless the whole file has it. No such instruction is used.
  target_compile_options(sinew_highway INTERFACE -march=armv8-a+crypto)
endif()

sinew_library(sinew_engine
  FOLDERS
    math skeleton base batch targets core anatomy ground animation locomotion weights ik guard hitboxes history
    custom rig authoring scene replication
  PUBLIC
    sinew_proto sinew_format absl::flat_hash_map absl::flat_hash_set absl::function_ref
    absl::inlined_vector absl::statusor absl::str_format absl::strings Threads::Threads
  PRIVATE sinew_highway)
