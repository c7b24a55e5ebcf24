# The benchmarks start programs too.
sinew_library(sinew_test_process SOURCES certificates.cc process.cc)

sinew_library(sinew_test_support
  SOURCES crowd.cc messages.cc oracle.cc puppet.cc random_geometry.cc
  PUBLIC sinew_engine sinew_test_process Eigen3::Eigen GTest::gmock)
target_compile_options(sinew_test_support PRIVATE -O1)
set_target_properties(sinew_test_support PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
# As in the importers. It changes the alignment of Eigen's types, so one program cannot have both.
target_compile_definitions(sinew_test_support PUBLIC EIGEN_DONT_VECTORIZE)
