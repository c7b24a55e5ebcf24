# sinew_proto has the messages, which the engine uses; sinew_grpc adds the stubs, which it must not.

set(out ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} sinew/v1/*.proto)
list(TRANSFORM protos REPLACE "(.*)\\.proto" "${out}/\\1.pb.cc" OUTPUT_VARIABLE sources)
list(TRANSFORM protos REPLACE "(.*)\\.proto" "${out}/\\1.pb.h" OUTPUT_VARIABLE headers)
add_custom_command(
  OUTPUT ${sources} ${headers}
  COMMAND protobuf::protoc --cpp_out=${out} ${protos}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  DEPENDS ${protos}
  COMMENT "Generating the messages")
add_library(sinew_proto STATIC ${sources})

# Most generated files take less time than the headers that they share, so they are joined. Under
# protobuf 3, each defines two statics of the same names; later versions have others. The messages
# of every tick stay apart.
if(CMAKE_UNITY_BUILD AND Protobuf_VERSION MATCHES "^3\\.(1.|2[01])\\.")
  list(FILTER sources EXCLUDE REGEX "/(frame|geometry|tick)\\.pb\\.cc$")
  set(joined "#include <google/protobuf/generated_message_reflection.h>\n")
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM topic)
    string(APPEND joined
      "#define schemas ${topic}_schemas\n#define file_default_instances ${topic}_instances\n"
      "#include \"sinew/v1/${topic}.pb.cc\"\n#undef schemas\n#undef file_default_instances\n")
  endforeach()
  file(CONFIGURE OUTPUT joined.pb.cc CONTENT "${joined}")
  set_source_files_properties(${sources} PROPERTIES HEADER_FILE_ONLY ON)
  target_sources(sinew_proto PRIVATE ${out}/joined.pb.cc)
endif()
target_include_directories(sinew_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${out}>)
target_link_libraries(sinew_proto PUBLIC sinew_options protobuf::libprotobuf)
set_target_properties(sinew_proto PROPERTIES UNITY_BUILD OFF)
if(NOT WIN32)
  target_compile_options(sinew_proto PRIVATE -fno-lto) # solvers/c_api edits the machine code's text.
endif()
if(NOT client IN_LIST sinew_components AND NOT server IN_LIST sinew_components)
  return()
endif()

add_custom_command(
  OUTPUT ${out}/sinew/v1/service.grpc.pb.cc ${out}/sinew/v1/service.grpc.pb.h
  COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --grpc_out=${out}
    --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin>
    ${CMAKE_CURRENT_SOURCE_DIR}/sinew/v1/service.proto
  DEPENDS sinew/v1/service.proto
  COMMENT "Generating the gRPC stubs")
add_library(sinew_grpc STATIC ${out}/sinew/v1/service.grpc.pb.cc)
target_link_libraries(sinew_grpc PUBLIC sinew_proto gRPC::grpc++)
set_target_properties(sinew_grpc PROPERTIES UNITY_BUILD OFF)
