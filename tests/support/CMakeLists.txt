# What the benchmarks and the fuzzers use too.
sinew_library(sinew_test_process SOURCES certificates.cc paths.cc process.cc)
# Only this file knows where the checkout is, so ccache can share all the others between clones.
set_source_files_properties(paths.cc PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_DEFINITIONS
  "SINEW_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\";SINEW_BINARY_DIR=\"${PROJECT_BINARY_DIR}\"")

sinew_library(sinew_test_support
  SOURCES
    crowd.cc figures.cc messages.cc oracle.cc puppet.cc random_geometry.cc solver_properties.cc
  PUBLIC sinew_engine sinew_test_process Eigen3::Eigen GTest::gmock)
target_compile_options(sinew_test_support PRIVATE -O1)
set_target_properties(sinew_test_support PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
# As in the importers. It changes the alignment of Eigen's types, so one program cannot have both.
target_compile_definitions(sinew_test_support PUBLIC EIGEN_DONT_VECTORIZE)

# The judge of motion. Its forward kinematics would be very slow unoptimised.
sinew_library(sinew_motion_judge FOLDERS motion PUBLIC sinew_test_support sinew_importers sinew_mannequin)
target_compile_options(sinew_motion_judge PRIVATE -O1)
set_target_properties(sinew_motion_judge PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

# Public clips on public bodies, for the judge of motion.
sinew_library(sinew_retargeting_judge FOLDERS retargeting PUBLIC sinew_motion_judge)
target_compile_options(sinew_retargeting_judge PRIVATE -O0)
sinew_reuse_headers(sinew_retargeting_judge sinew_test_headers)

# The judge of hitboxes, which skins meshes.
sinew_library(sinew_outline_judge FOLDERS outline PUBLIC sinew_test_support nlohmann_json::nlohmann_json)
target_compile_options(sinew_outline_judge PRIVATE -O1)
set_target_properties(sinew_outline_judge PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

# Honest and cheating clients, for the guard. They too use forward kinematics on every frame.
sinew_library(sinew_players FOLDERS players PUBLIC sinew_motion_judge)
target_compile_options(sinew_players PRIVATE -O1)
set_target_properties(sinew_players PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)

# Games, lossy links and a judge for replication. The benchmarks and the fuzzers use them too.
sinew_library(sinew_replication_judge FOLDERS replication
  PUBLIC sinew_importers sinew_mannequin sinew_test_process)
