# The writers behind `sinew export`.

sinew_library(sinew_exporter
  FOLDERS .
  PUBLIC sinew_engine
  PRIVATE sinew_importers Eigen3::Eigen nlohmann_json::nlohmann_json)
# It shares Eigen's types with the importers.
target_compile_definitions(sinew_exporter PRIVATE EIGEN_DONT_VECTORIZE)
