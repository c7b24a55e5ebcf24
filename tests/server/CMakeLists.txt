# The client library's tests need a server, and share this program.
sinew_test(sinew_server_test
  SOURCES
    fixture.cc raw_call.cc access_test.cc drain_test.cc lease_test.cc pressure_test.cc
    limits_test.cc metrics_test.cc promises_test.cc raycast_test.cc
    routing_test.cc scenes_test.cc sinewd_test.cc snapshot_test.cc status_test.cc
    unruly_client_test.cc watch_test.cc
    ../client/cpp/client_test.cc
  LIBRARIES sinew_server sinew_health sinew_client gRPC::grpc++)
target_compile_definitions(sinew_server_test PRIVATE
  SINEWD_PATH="$<TARGET_FILE:sinewd>" SINEW_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(sinew_server_test sinewd)
