# sinew_proto has the messages, which the engine uses; sinew_grpc adds the stubs, which it must not.

set(topics
  animation custom frame geometry ground guard hitboxes problem recording rig saved_history
  saved_scene scenario scene service snapshot solvers tick weights)
set(out ${CMAKE_CURRENT_BINARY_DIR})

list(TRANSFORM topics PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/sinew/v1/ OUTPUT_VARIABLE protos)
list(TRANSFORM protos APPEND .proto)
list(TRANSFORM topics PREPEND ${out}/sinew/v1/ OUTPUT_VARIABLE stems)
list(TRANSFORM stems APPEND .pb.cc OUTPUT_VARIABLE sources)
list(TRANSFORM stems APPEND .pb.h OUTPUT_VARIABLE headers)

add_custom_command(
  OUTPUT ${sources} ${headers}
  COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR} --cpp_out=${out} ${protos}
  DEPENDS ${protos}
  COMMENT "Generating the messages")

# Most generated files take less time than the headers that they share, so they are joined. Each
# defines two statics of the same names. The messages of every tick stay apart.
set(joined "#include <google/protobuf/generated_message_reflection.h>\n")
foreach(topic IN LISTS topics)
  if(CMAKE_UNITY_BUILD AND NOT topic MATCHES "^(frame|geometry|tick)$")
    set_source_files_properties(${out}/sinew/v1/${topic}.pb.cc PROPERTIES HEADER_FILE_ONLY ON)
    string(APPEND joined
      "#define schemas ${topic}_schemas\n#define file_default_instances ${topic}_instances\n"
      "#include \"sinew/v1/${topic}.pb.cc\"\n#undef schemas\n#undef file_default_instances\n")
  endif()
endforeach()
file(CONFIGURE OUTPUT joined.pb.cc CONTENT "${joined}")

add_library(sinew_proto STATIC ${out}/joined.pb.cc ${sources})
target_include_directories(sinew_proto SYSTEM PUBLIC ${out})
target_link_libraries(sinew_proto PUBLIC sinew_options protobuf::libprotobuf)
set_target_properties(sinew_proto PROPERTIES UNITY_BUILD OFF)
if(SINEW_ENGINE_ONLY)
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
