sinew_test(sinew_solvers_test
  SOURCES
    ik/limb_property_test.cc ik/limb_test.cc ik/solver_properties.cc rig/check_test.cc
    scene/allocation_test.cc scene/bad_input_test.cc scene/blocks_test.cc scene/determinism_test.cc
    scene/inspect_test.cc scene/scene_test.cc
  LIBRARIES sinew_engine)
