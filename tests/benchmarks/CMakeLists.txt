find_package(benchmark CONFIG REQUIRED)

sinew_program(sinew-bench
  SOURCES limb_work.cc main.cc scene_work.cc
  LIBRARIES sinew_engine sinew_mannequin Eigen3::Eigen benchmark::benchmark)

# It fails if the two limb solvers disagree, or a tick has a problem.
add_test(NAME Benchmarks.Run COMMAND sinew-bench --benchmark_min_time=0.0001)
