# C++ from the .proto files.

set(sinew_topics
  animation custom frame geometry ground guard hitboxes problem recording rig saved_history
  saved_scene scenario scene service snapshot solvers tick weights)

# sinew_generate_messages(RESULT FROM FOLDER PACKAGE NAME)
# Compiles FOLDER/NAME/v1/*.proto into this build folder, and sets RESULT to the sources.
function(sinew_generate_messages result)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "FROM;PACKAGE" "")
  set(out ${CMAKE_CURRENT_BINARY_DIR})
  list(TRANSFORM sinew_topics PREPEND ${arg_FROM}/${arg_PACKAGE}/v1/ OUTPUT_VARIABLE protos)
  list(TRANSFORM protos APPEND .proto)
  list(TRANSFORM sinew_topics PREPEND ${out}/${arg_PACKAGE}/v1/ OUTPUT_VARIABLE stems)
  list(TRANSFORM stems APPEND .pb.cc OUTPUT_VARIABLE sources)
  list(TRANSFORM stems APPEND .pb.h OUTPUT_VARIABLE headers)
  add_custom_command(
    OUTPUT ${sources} ${headers}
    COMMAND protobuf::protoc -I ${arg_FROM} --cpp_out=${out} ${protos}
    DEPENDS ${protos}
    COMMENT "Generating the messages of ${arg_PACKAGE}")

  # Most generated files take less time than the headers that they share, so they are joined. Under
  # protobuf 3, each defines two statics of the same names; later versions have others. The messages
  # of every tick stay apart.
  set(joined "#include <google/protobuf/generated_message_reflection.h>\n")
  foreach(topic IN LISTS sinew_topics)
    if(CMAKE_UNITY_BUILD AND Protobuf_VERSION MATCHES "^3\\.(1.|2[01])\\."
       AND NOT topic MATCHES "^(frame|geometry|tick)$")
      set(source ${arg_PACKAGE}/v1/${topic}.pb.cc)
      set_source_files_properties(${out}/${source} PROPERTIES HEADER_FILE_ONLY ON)
      string(APPEND joined
        "#define schemas ${topic}_schemas\n#define file_default_instances ${topic}_instances\n"
        "#include \"${source}\"\n#undef schemas\n#undef file_default_instances\n")
    endif()
  endforeach()
  file(CONFIGURE OUTPUT joined.pb.cc CONTENT "${joined}")
  set(${result} ${out}/joined.pb.cc ${sources} PARENT_SCOPE)
endfunction()
