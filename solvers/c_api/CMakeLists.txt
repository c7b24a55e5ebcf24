# libsinew: the engine behind a C ABI.

# A game that links it will have generated Sinew's messages for itself. Protobuf's shared library
# ends a process that has two messages of one name, so the copy in here is described to it under
# another package. To C++ the classes are the same ones that the engine was compiled against.
set(renamed ${CMAKE_CURRENT_BINARY_DIR}/renamed)
foreach(topic IN LISTS sinew_topics)
  set(proto ${PROJECT_SOURCE_DIR}/proto/sinew/v1/${topic}.proto)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${proto})
  file(READ ${proto} text)
  string(REGEX REPLACE "\n(package |import \")sinew" "\n\\1libsinew" text "${text}")
  file(CONFIGURE OUTPUT ${renamed}/libsinew/v1/${topic}.proto CONTENT "@text@" @ONLY)
endforeach()
sinew_generate_messages(sources FROM ${renamed} PACKAGE libsinew)
add_library(sinew_c_messages OBJECT ${sources})
target_include_directories(sinew_c_messages SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(sinew_c_messages PRIVATE libsinew=sinew)
target_link_libraries(sinew_c_messages PRIVATE sinew_options protobuf::libprotobuf)
set_target_properties(sinew_c_messages PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)

add_library(sinew_c SHARED sinew.cc $<TARGET_OBJECTS:sinew_c_messages>)
target_include_directories(sinew_c PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(sinew_c PRIVATE sinew_engine)
# Protobuf keeps pointers into it, so it must stay loaded though an editor reloads its plug-ins.
target_link_options(sinew_c PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--as-needed LINKER:-z,nodelete)
sinew_warnings(sinew_c)
set_target_properties(sinew_c PROPERTIES
  OUTPUT_NAME sinew VERSION ${PROJECT_VERSION} SOVERSION 0 DEFINE_SYMBOL SINEW_BUILDING_LIBRARY
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
