# The server is a library, so that a program with stages of its own can be one too.

set(generated ${PROJECT_BINARY_DIR}/generated) # Not under server/, which is linted.
file(MAKE_DIRECTORY ${generated})
add_custom_command(
  OUTPUT ${generated}/server/health.pb.cc ${generated}/server/health.pb.h
    ${generated}/server/store/stored_scene.pb.cc ${generated}/server/store/stored_scene.pb.h
  COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR} --cpp_out=${generated}
    ${CMAKE_CURRENT_SOURCE_DIR}/health.proto ${CMAKE_CURRENT_SOURCE_DIR}/store/stored_scene.proto
  DEPENDS health.proto store/stored_scene.proto
  COMMENT "Generating the server's own messages")
add_library(sinew_server_proto STATIC
  ${generated}/server/health.pb.cc ${generated}/server/store/stored_scene.pb.cc)
set_target_properties(sinew_server_proto PROPERTIES UNITY_BUILD OFF)
target_include_directories(sinew_server_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${generated}>)
target_link_libraries(sinew_server_proto PUBLIC sinew_options protobuf::libprotobuf)

sinew_library(sinew_server
  FOLDERS .
  PUBLIC sinew_engine
  PRIVATE sinew_grpc sinew_server_proto gRPC::grpc++_reflection prometheus-cpp::core PkgConfig::sinew_httplib
    PkgConfig::sinew_hiredis CLI11::CLI11 OpenSSL::SSL nlohmann_json::nlohmann_json absl::cleanup absl::time
    $<TARGET_NAME_IF_EXISTS:absl::log_initialize>)

# CLI11 takes as long to compile as a whole folder should. The linker must be able to leave out
# operator new.
set_source_files_properties(process/flags.cc process/counting_new.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Only headers, and only in one folder, so those who link the library need no Boost.
find_path(SINEW_BOOST_HEADERS boost/beast/http.hpp REQUIRED)
target_include_directories(sinew_server SYSTEM PRIVATE ${SINEW_BOOST_HEADERS})

sinew_program(sinewd SOURCES main.cc LIBRARIES sinew_server)
