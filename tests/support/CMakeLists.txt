sinew_library(sinew_test_support
  SOURCES messages.cc oracle.cc process.cc
  PUBLIC sinew_proto GTest::gmock)
target_link_libraries(sinew_test_support PUBLIC Eigen3::Eigen)
