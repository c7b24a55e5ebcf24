# The engine: no gRPC, no clock and no files. Each library may use only those before it.

# Apart, so that a client can write recordings without the engine.
sinew_library(sinew_seal SOURCES core/seal.cc PUBLIC protobuf::libprotobuf PRIVATE ZLIB::ZLIB)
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

sinew_library(sinew_core
  SOURCES
    math/simd.cc skeleton/skeleton.cc core/columns.cc core/compiler.cc
    core/anatomy.cc core/canvas.cc core/rotation_ranges.cc
    core/custom_character.cc core/custom_settings.cc core/custom_setup.cc core/frames.cc
    core/joints.cc core/limits.cc core/names.cc core/path.cc core/problems.cc core/roles.cc core/slot.cc core/target_binding.cc
    core/text.cc core/values.cc core/version.cc
  KERNELS skeleton/pose_kernel.cc core/modifier_kernel.cc core/target_kernel.cc core/wire_kernel.cc
  PUBLIC
    sinew_proto sinew_seal absl::flat_hash_map absl::flat_hash_set absl::function_ref absl::statusor
    absl::str_format absl::strings)
target_compile_definitions(sinew_core PRIVATE SINEW_VERSION="${PROJECT_VERSION}")

sinew_library(sinew_ground
  SOURCES
    ground/foot.cc ground/ground.cc ground/piece.cc ground/ray.cc ground/read_footing.cc
    ground/standing.cc ground/sweep.cc ground/triangle_index.cc
  KERNELS ground/footing_kernel.cc
  PUBLIC sinew_core
  PRIVATE embree)

sinew_library(sinew_animation
  SOURCES
    animation/animator.cc animation/clip_library.cc animation/layer.cc animation/read_animator.cc
    animation/read_skins.cc animation/state.cc
  KERNELS animation/mix_kernel.cc animation/skin_kernel.cc
  PUBLIC sinew_core)

sinew_library(sinew_weights
  SOURCES
    weights/animator_state.cc weights/condition.cc weights/controller_conditions.cc
    weights/custom_stage.cc
    weights/from_parameter.cc weights/gates.cc weights/ik_set.cc weights/look_at_range.cc
    weights/weight_chain.cc
  KERNELS weights/weight_kernel.cc
  PUBLIC sinew_animation)

sinew_library(sinew_ik
  SOURCES
    ik/aim.cc ik/chain.cc ik/chain_joints.cc ik/custom_body.cc ik/custom_solver.cc ik/limb.cc
    ik/limb_shape.cc ik/look_at.cc ik/read_links.cc ik/report.cc ik/solver_group.cc
    ik/grounder.cc ik/humanoid.cc ik/parts.cc ik/role_forms.cc ik/weapon_aim.cc
    ik/weapon_aim_shape.cc ik/whole_body.cc ik/whole_body_settings.cc ik/whole_body_shape.cc
    ik/damped_step.cc ik/least_squares.cc ik/linkage.cc
  KERNELS
    ik/aim_kernel.cc ik/chain_kernel.cc ik/limb_kernel.cc ik/look_at_kernel.cc
    ik/posture_kernel.cc ik/weapon_aim_kernel.cc ik/whole_body_kernel.cc
  PUBLIC sinew_ground)

sinew_library(sinew_authority
  SOURCES
    authority/guard.cc authority/guard_anatomy.cc authority/guard_settings.cc
    authority/guard_target_settings.cc
    authority/history.cc authority/history_moment.cc authority/history_recorder.cc
    authority/history_saving.cc authority/hitbox_figure.cc authority/hitbox_fit.cc
    authority/hitbox_set.cc authority/ray_answers.cc authority/ray_tree.cc
  KERNELS authority/guard_kernel.cc authority/hitbox_kernel.cc
  PUBLIC sinew_ground absl::inlined_vector)

sinew_library(sinew_rig
  SOURCES
    rig/chain_authoring.cc rig/chain_fixes.cc rig/check.cc rig/hinge_guess.cc
    rig/read_inputs.cc rig/read_skeleton.cc rig/read_slots.cc rig/rig.cc rig/types.cc
    rig/guard_fit.cc rig/rotation_fit.cc rig/shared_rig.cc rig/unknown_content.cc
  PUBLIC sinew_authority sinew_ik sinew_weights)

sinew_library(sinew_engine
  SOURCES
    scene/block_plays.cc scene/block_reader.cc scene/checksum.cc scene/delivery.cc
    scene/describe_inputs.cc scene/detail.cc scene/followed_points.cc scene/group.cc
    scene/inspect.cc scene/keep_pose.cc scene/look.cc scene/output_plan.cc scene/patch.cc
    scene/population.cc scene/result_layout.cc scene/results.cc scene/roots.cc scene/run_block.cc
    scene/rewind.cc scene/scenario.cc scene/scene.cc scene/scene_saving.cc scene/scene_step.cc
    scene/thread_pool.cc scene/tick_reader.cc scene/update_rules.cc
    scene/violations.cc scene/census.cc scene/forecast.cc scene/rig_size.cc
    scene/checkpoint.cc scene/session_codec.cc scene/session_state.cc scene/snapshot.cc
  PUBLIC sinew_rig Threads::Threads)
