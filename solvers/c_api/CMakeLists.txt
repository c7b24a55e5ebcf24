# libsinew: the engine behind a C ABI.

include(${PROJECT_SOURCE_DIR}/cmake/CLibrary.cmake)

add_library(sinew_c_api OBJECT)
target_link_libraries(sinew_c_api PRIVATE sinew_engine)
target_compile_definitions(sinew_c_api PRIVATE $<$<BOOL:${WIN32}>:SINEW_BUILDING_LIBRARY>)
sinew_compile(sinew_c_api "" .)

sinew_c_library(${PROJECT_VERSION})
target_include_directories(sinew_c PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(sinew_c PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
if(PROJECT_IS_TOP_LEVEL)
  # For ports/, which links the very objects that were tested to static libraries.
  export(TARGETS sinew_c_api sinew_engine sinew_format sinew_highway sinew_options sinew_proto
    FILE ${PROJECT_BINARY_DIR}/CApi.cmake)
endif()

# A game that links it will have generated Sinew's messages for itself, and protobuf's shared library
# ends a process that has two messages of one name. So in here the package sinew.v1 is called
# sinew_v1, and so is its folder. The names are equally long, which lets a copy of the compiled
# messages be renamed in place. To C++ the classes are those that the engine was compiled against.
get_target_property(protobuf_type protobuf::libprotobuf TYPE)
if(WIN32 OR protobuf_type STREQUAL STATIC_LIBRARY)
  return()
endif()
set(messages ${CMAKE_CURRENT_BINARY_DIR}/librenamed_messages.a)
add_custom_command(
  OUTPUT ${messages}
  COMMAND env LC_ALL=C sed "s,sinew[./]v1,sinew_v1,g" $<TARGET_FILE:sinew_proto> > ${messages}
  DEPENDS sinew_proto
  COMMENT "Renaming libsinew's messages"
  VERBATIM)
target_sources(sinew_c PRIVATE ${messages})
set_property(TARGET sinew_c APPEND PROPERTY LINK_DEPENDS ${messages})
if(APPLE)
  target_link_options(sinew_c PRIVATE LINKER:-force_load,${messages})
else()
  target_link_options(sinew_c PRIVATE LINKER:--whole-archive,${messages},--no-whole-archive)
endif()
