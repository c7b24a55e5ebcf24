find_package(benchmark CONFIG REQUIRED)

set(SINEW_OZZ_ROOT "" CACHE PATH "Where ozz-animation is installed, for sinew-bench to race it")
if(SINEW_OZZ_ROOT)
  add_subdirectory(ozz)
else()
  sinew_library(sinew_bench_peer SOURCES peer_absent.cc)
endif()

find_package(orocos_kdl CONFIG QUIET)
if(orocos_kdl_FOUND)
  sinew_library(sinew_bench_kdl SOURCES kdl.cc PRIVATE ${orocos_kdl_LIBRARIES} Eigen3::Eigen)
else()
  sinew_library(sinew_bench_kdl SOURCES kdl_absent.cc)
endif()

sinew_program(sinew-bench
  FOLDERS work
  SOURCES cast.cc library.cc main.cc scenes.cc work.cc
  LIBRARIES
    sinew_engine sinew_importers sinew_mannequin sinew_bench_kdl sinew_bench_peer sinew_client sinew_test_process
    sinew_replication_judge Eigen3::Eigen benchmark::benchmark gRPC::grpc++)

# It finds `sinew` and these two servers in its own folder.
sinew_program(sinew-bench-echo SOURCES echo_main.cc LIBRARIES sinew_server gRPC::grpc++)
add_dependencies(sinew-bench sinew sinewd sinew-bench-echo)

if(SINEW_SANITIZE)
  # Here they are only for clang-tidy to read.
  set_target_properties(sinew-bench sinew-bench-echo sinew_bench_peer PROPERTIES EXCLUDE_FROM_ALL ON)
else()
  # It fails if the two sides of a comparison disagree, or a tick has a problem.
  add_test(NAME Benchmarks.Run COMMAND sinew-bench --summary --characters=16)
endif()
