sinew_library(sinew_test_support
  SOURCES crowd.cc messages.cc oracle.cc process.cc puppet.cc random_geometry.cc
  PUBLIC sinew_engine Eigen3::Eigen GTest::gmock)
target_compile_options(sinew_test_support PRIVATE -O1)
