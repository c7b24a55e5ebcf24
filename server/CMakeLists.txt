# The server is a library, so that a program with stages of its own can be one too.

set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/server/health.pb.cc ${generated}/server/health.pb.h
  COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} --cpp_out=${generated}
    ${CMAKE_CURRENT_SOURCE_DIR}/health.proto
  DEPENDS health.proto
  COMMENT "Generating the health messages")
add_library(sinew_health STATIC ${generated}/server/health.pb.cc)
target_include_directories(sinew_health SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
target_link_libraries(sinew_health PUBLIC sinew_options protobuf::libprotobuf)

sinew_library(sinew_server
  SOURCES
    access/access.cc access/caller.cc access/gate.cc access/reloader.cc access/tls.cc
    access/token_file.cc address.cc flags.cc hang_up.cc hosted_scene.cc housed_engine.cc
    http_endpoint.cc keeper.cc ledger.cc log.cc machine.cc metrics.cc options.cc scene_table.cc
    server.cc server_main.cc service.cc solve.cc status.cc strand.cc stream_call.cc stream_ends.cc
    tick_router.cc unary_call.cc watch_call.cc watch_set.cc wire.cc workers.cc
  PUBLIC sinew_engine
  PRIVATE sinew_grpc sinew_health gRPC::grpc++_reflection prometheus-cpp::core PkgConfig::sinew_httplib
    CLI11::CLI11 OpenSSL::SSL nlohmann_json::nlohmann_json absl::cleanup absl::time
    $<TARGET_NAME_IF_EXISTS:absl::log_initialize>)
# One unity file: most of its time goes on the headers that all of these share.
set_target_properties(sinew_server PROPERTIES UNITY_BUILD_BATCH_SIZE 0)

sinew_program(sinewd SOURCES main.cc LIBRARIES sinew_server)
