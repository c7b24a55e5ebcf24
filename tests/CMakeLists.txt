find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

sinew_precompile(sinew_test_headers
  HEADERS <Eigen/Geometry> <gmock/gmock.h>
  LIBRARIES Eigen3::Eigen GTest::gmock)
target_compile_definitions(sinew_test_headers PRIVATE EIGEN_DONT_VECTORIZE)
target_compile_options(sinew_test_headers PRIVATE -O0)

# sinew_test(NAME SOURCES ... LIBRARIES ...)
function(sinew_test name)
  sinew_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE sinew_test_support GTest::gmock_main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  # Tests spend their time in the libraries, and compile several times faster unoptimised.
  target_compile_options(${name} PRIVATE -O0)
  sinew_reuse_headers(${name} sinew_test_headers)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES TIMEOUT 300 LABELS ${name})
endfunction()

add_subdirectory(support)
add_subdirectory(solvers)
add_subdirectory(server)
add_subdirectory(client)
add_subdirectory(examples)
add_subdirectory(end_to_end)
add_subdirectory(benchmarks)
add_subdirectory(fuzz)
add_subdirectory(replay)
