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
  FOLDERS .
  PUBLIC sinew_engine
  PRIVATE sinew_grpc sinew_health gRPC::grpc++_reflection prometheus-cpp::core PkgConfig::sinew_httplib
    CLI11::CLI11 OpenSSL::SSL nlohmann_json::nlohmann_json absl::cleanup absl::time
    $<TARGET_NAME_IF_EXISTS:absl::log_initialize>)

# CLI11 takes as long to compile as a whole folder should.
set_source_files_properties(process/flags.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

sinew_program(sinewd SOURCES main.cc LIBRARIES sinew_server)
