# Everything that reads files: models, rigs and scenarios.

sinew_library(sinew_importers
  FOLDERS .
  PUBLIC sinew_engine sinew_recording
  PRIVATE
    sinew_mannequin absl::cord absl::flat_hash_map Eigen3::Eigen EXPAT::EXPAT
    meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json PkgConfig::sinew_assimp
    $<TARGET_NAME_IF_EXISTS:absl::log_globals>)
# A model must give the same rig, bit for bit, on every CPU.
target_compile_definitions(sinew_importers PRIVATE EIGEN_DONT_VECTORIZE)
