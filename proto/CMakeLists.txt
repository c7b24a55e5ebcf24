# sinew_proto has the messages, which the engine uses; sinew_grpc adds the stubs, which it must not.

set(out ${CMAKE_CURRENT_BINARY_DIR})

sinew_generate_messages(sources FROM ${CMAKE_CURRENT_SOURCE_DIR} PACKAGE sinew)
add_library(sinew_proto STATIC ${sources})
target_include_directories(sinew_proto SYSTEM PUBLIC $<BUILD_INTERFACE:${out}>)
target_link_libraries(sinew_proto PUBLIC sinew_options protobuf::libprotobuf)
set_target_properties(sinew_proto PROPERTIES UNITY_BUILD OFF)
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
