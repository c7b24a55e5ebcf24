# These need a server, so they join the program of tests/server, as client_test.cc does.
target_sources(sinew_server_test PRIVATE
  access_test.cc match.cc proxy.cc proxy_test.cc relay.cc remote_scene_test.cc)
target_compile_definitions(sinew_server_test PRIVATE
  SINEW_HAPROXY_CONFIG="${PROJECT_SOURCE_DIR}/deploy/haproxy/haproxy.cfg")
target_link_libraries(sinew_server_test PRIVATE sinew_grpc)
