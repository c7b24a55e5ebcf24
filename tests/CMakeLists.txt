find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

sinew_precompile(sinew_test_headers
  HEADERS <Eigen/Geometry> <gmock/gmock.h>
  LIBRARIES Eigen3::Eigen GTest::gmock)
target_compile_definitions(sinew_test_headers PRIVATE EIGEN_DONT_VECTORIZE)
target_compile_options(sinew_test_headers PRIVATE -O0)

# sinew_test(NAME FOLDERS ... [SOURCES ...] LIBRARIES ... [RUNS PROGRAM...])
function(sinew_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "FOLDERS;SOURCES;LIBRARIES;RUNS")
  sinew_program(${name}
    FOLDERS ${arg_FOLDERS} SOURCES ${arg_SOURCES}
    LIBRARIES ${arg_LIBRARIES} sinew_test_support GTest::gmock_main)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  # Tests spend their time in the libraries, and compile several times faster unoptimised.
  target_compile_options(${name} PRIVATE -O0)
  sinew_reuse_headers(${name} sinew_test_headers)
  if(arg_RUNS)
    add_dependencies(${name} ${arg_RUNS})
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    PROPERTIES TIMEOUT 300 LABELS ${name})
endfunction()

add_subdirectory(support)
add_subdirectory(benchmarks)
add_subdirectory(fuzz)
add_subdirectory(ports)
add_subdirectory(replay)

foreach(part animation authoring custom ground history hitboxes ik scene targets weights)
  sinew_test(sinew_${part}_test FOLDERS solvers/${part} LIBRARIES sinew_importers sinew_mannequin)
endforeach()
file(GLOB parts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/solvers/motion solvers/motion/*)
foreach(part IN LISTS parts)
  sinew_test(sinew_motion_${part}_test FOLDERS solvers/motion/${part} LIBRARIES sinew_motion_judge)
endforeach()
sinew_program(sinew-motion SOURCES motion_report/main.cc LIBRARIES sinew_motion_judge)
target_compile_options(sinew-motion PRIVATE -O0)
sinew_reuse_headers(sinew-motion sinew_test_headers)
sinew_test(sinew_robots_test FOLDERS solvers/robots LIBRARIES sinew_importers RUNS sinew)
sinew_test(sinew_guard_test FOLDERS solvers/guard LIBRARIES sinew_players)
sinew_test(sinew_c_api_test FOLDERS solvers/c_api LIBRARIES sinew_c sinew_importers)
sinew_test(sinew_replication_test FOLDERS solvers/replication
  LIBRARIES sinew_replication_judge nlohmann_json::nlohmann_json)

sinew_library(sinew_server_fixture
  FOLDERS server_fixture
  PUBLIC sinew_client sinew_grpc sinew_server_proto sinew_server sinew_test_support OpenSSL::SSL)
target_compile_options(sinew_server_fixture PRIVATE -O0)
sinew_reuse_headers(sinew_server_fixture sinew_test_headers)
sinew_test(sinew_server_test FOLDERS server
  LIBRARIES sinew_server_fixture sinew_mannequin RUNS sinewd)
sinew_test(sinew_client_test FOLDERS client/cpp LIBRARIES sinew_server_fixture RUNS sinewd)
sinew_program(sinew-player SOURCES faults/player.cc LIBRARIES sinew_client absl::str_format)

sinew_test(sinew_cli_test FOLDERS tools/cli LIBRARIES sinew_cli sinew_client sinew_importers
  RUNS sinew sinewd)
sinew_test(sinew_importers_test FOLDERS tools/importers
  LIBRARIES sinew_importers sinew_mannequin meshoptimizer::meshoptimizer RUNS sinew)
sinew_test(sinew_mesh_hitboxes_test FOLDERS tools/mesh_hitboxes
  LIBRARIES sinew_importers sinew_mannequin sinew_outline_judge meshoptimizer::meshoptimizer RUNS sinew)
sinew_test(sinew_exporter_test FOLDERS tools/exporter SOURCES tools/mesh_hitboxes/doll.cc
  LIBRARIES sinew_exporter sinew_importers sinew_mannequin sinew_outline_judge meshoptimizer::meshoptimizer
  RUNS sinew)
sinew_test(sinew_retarget_test FOLDERS tools/retarget LIBRARIES sinew_retargeting_judge RUNS sinew)
sinew_program(sinew-retargeting SOURCES retarget_report/main.cc LIBRARIES sinew_retargeting_judge)
target_compile_options(sinew-retargeting PRIVATE -O0)
sinew_reuse_headers(sinew-retargeting sinew_test_headers)
sinew_test(sinew_load_test FOLDERS tools/load
  LIBRARIES sinew_load sinew_mannequin nlohmann_json::nlohmann_json RUNS sinew sinewd)

sinew_test(sinew_examples_test FOLDERS examples LIBRARIES sinew_importers
  RUNS sinew sinewd sinew-demo sinew-custom-server)
if(TARGET sinew_station)
  sinew_test(sinew_station_test FOLDERS station LIBRARIES sinew_station sinew_motion_judge RUNS sinew-station)
endif()
sinew_test(sinew_end_to_end_test FOLDERS end_to_end
  LIBRARIES sinew_client sinew_engine sinew_mannequin RUNS sinew sinewd)
