# sinew_fuzzer(NAME [SOURCES ...] LIBRARIES ...)
#
# Makes fuzz/bin/fuzz-NAME from NAME_fuzz.cc. `./dev fuzz` starts it from seeds/NAME and the
# examples. A build without sanitizers has no libFuzzer: there it only runs the files that it is given.
function(sinew_fuzzer name)
  set(target fuzz-${name})
  sinew_program(${target} ${ARGN} SOURCES ${name}_fuzz.cc)
  set_target_properties(${target} PROPERTIES
    EXCLUDE_FROM_ALL ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzz/bin)
  if(SINEW_SANITIZE)
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(${target} PRIVATE replay_main.cc)
  endif()
  add_dependencies(fuzzers ${target})
endfunction()

add_custom_target(fuzzers)

sinew_fuzzer(importers LIBRARIES sinew_importers)
sinew_fuzzer(packets LIBRARIES sinew_replication_judge)
sinew_fuzzer(acknowledgements LIBRARIES sinew_replication_judge)

# The engine's fuzzers change messages field by field, and make their own seeds.
sinew_library(sinew_fuzzing
  SOURCES invariants.cc message_fuzzer.cc mutator.cc seeds.cc
  PUBLIC sinew_importers sinew_test_process)
set_target_properties(sinew_fuzzing PROPERTIES EXCLUDE_FROM_ALL ON)

sinew_fuzzer(rigs LIBRARIES sinew_fuzzing)
sinew_fuzzer(snapshots LIBRARIES sinew_fuzzing)
sinew_fuzzer(ticks LIBRARIES sinew_fuzzing)
