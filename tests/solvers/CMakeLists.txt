sinew_test(sinew_solvers_test
  SOURCES
    humanoid/figures.cc
    ik/aim_test.cc ik/chain_test.cc ik/custom_solver_test.cc ik/limb_property_test.cc ik/limb_test.cc
    ik/look_at_test.cc ik/shortcuts_test.cc ik/solver_properties.cc ik/solver_property_test.cc rig/chain_authoring_test.cc rig/check_test.cc
    ik/least_squares_test.cc ik/weapon_aim_property_test.cc ik/weapon_aim_test.cc rig/solver_check_test.cc
    ik/whole_body_tree_test.cc
    scene/allocation_test.cc scene/bad_input_test.cc scene/blocks_test.cc scene/determinism_test.cc
    scene/inspect_test.cc scene/limits_test.cc scene/look_test.cc scene/scene_test.cc
  LIBRARIES sinew_engine)

add_subdirectory(animation)
add_subdirectory(authority)
add_subdirectory(weights)

sinew_test(sinew_ground_test
  SOURCES
    ground/ground_test.cc ground/grounding_test.cc humanoid/figures.cc humanoid/humanoid_test.cc
    humanoid/crossbow_test.cc humanoid/real_bodies_test.cc humanoid/stance.cc
    humanoid/whole_body_capture_test.cc humanoid/whole_body_test.cc
  LIBRARIES sinew_importers)
target_compile_definitions(sinew_ground_test PRIVATE SINEW_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

sinew_test(sinew_guard_test
  SOURCES authority/guard_fit_test.cc authority/guard_test.cc
  LIBRARIES sinew_importers sinew_mannequin)
target_compile_definitions(sinew_guard_test PRIVATE SINEW_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
