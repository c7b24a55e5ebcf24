sinew_program(sinew-exact SOURCES exact_main.cc LIBRARIES sinew_engine sinew_recording)
sinew_program(sinew-races SOURCES races_main.cc LIBRARIES sinew_engine sinew_recording)
if(NOT SINEW_COMPONENTS STREQUAL all)
  return()
endif()
if(NOT SINEW_SANITIZE)
  add_test(NAME RacesTest.ScenesThatShareThreadsGiveTheSameFrames
    COMMAND sinew-races ${CMAKE_CURRENT_SOURCE_DIR}/everything.rec)
else()
  set_target_properties(sinew-races PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

sinew_program(sinew-pin
  SOURCES everything.cc pin_main.cc
  LIBRARIES sinew_mannequin sinew_recording sinew_test_support)
target_compile_options(sinew-pin PRIVATE -O0)
sinew_reuse_headers(sinew-pin sinew_test_headers)
set_target_properties(sinew-pin PROPERTIES EXCLUDE_FROM_ALL ON)

sinew_test(sinew_replay_test
  SOURCES
    checkpoint_test.cc checksum_test.cc everything_test.cc footprint_test.cc invariants_test.cc
    recording_test.cc
    session_state_test.cc snapshot_test.cc
  LIBRARIES sinew_importers sinew_mannequin
  RUNS sinew-exact)
