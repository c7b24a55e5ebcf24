sinew_test(sinew_hitbox_test
  SOURCES
    brute_force.cc history_test.cc hitbox_test.cc rewind_property_test.cc rewind_test.cc
    sweep_test.cc
  LIBRARIES sinew_importers sinew_mannequin)
target_compile_definitions(sinew_hitbox_test PRIVATE SINEW_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
