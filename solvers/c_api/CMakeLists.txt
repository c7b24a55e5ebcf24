# libsinew: the engine behind a C ABI.

# A game that links it will have generated Sinew's messages for itself, and protobuf's shared library
# ends a process that has two messages of one name. So in here the package sinew.v1 is called
# sinew_v1, and so is its folder. The names are equally long, which lets a copy of the compiled
# messages be renamed in place. To C++ the classes are those that the engine was compiled against.
set(messages ${CMAKE_CURRENT_BINARY_DIR}/librenamed_messages.a)
add_custom_command(
  OUTPUT ${messages}
  COMMAND env LC_ALL=C sed "s,sinew[./]v1,sinew_v1,g" $<TARGET_FILE:sinew_proto> > ${messages}
  DEPENDS sinew_proto
  COMMENT "Renaming libsinew's messages"
  VERBATIM)

add_library(sinew_c SHARED call.cc replication.cc sinew.cc ${messages})
target_include_directories(sinew_c PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(sinew_c PRIVATE sinew_engine)
target_link_options(sinew_c PRIVATE LINKER:--whole-archive,${messages},--no-whole-archive)
# Protobuf keeps pointers into it, so it must stay loaded though an editor reloads its plug-ins.
target_link_options(sinew_c PRIVATE
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map LINKER:--as-needed LINKER:-z,nodelete)
sinew_own_target(sinew_c)
set_target_properties(sinew_c PROPERTIES
  OUTPUT_NAME sinew VERSION ${PROJECT_VERSION} SOVERSION 0 DEFINE_SYMBOL SINEW_BUILDING_LIBRARY
  LINK_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map;${messages}"
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
