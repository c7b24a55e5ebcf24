# The server behind `sinew view`, with its page, the demos and the API's description inside it.

file(GLOB_RECURSE page CONFIGURE_DEPENDS page/* ${PROJECT_SOURCE_DIR}/examples/demos/source/*)
set(client ${PROJECT_SOURCE_DIR}/client/node/src)
file(GLOB adapter CONFIGURE_DEPENDS ${client}/*.ts ${client}/three/*.ts)
file(GLOB demos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/examples/demos/*.json)
file(GLOB protos CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/proto/sinew/v1/*.proto)

# Without the stamp, which only a whole bundle leaves, every build tries again.
add_custom_command(
  OUTPUT assets.cc bundled.stamp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DWITH_PAGE=${SINEW_VIEWER}
    -DPROTOC=$<TARGET_FILE:protobuf::protoc> -P ${CMAKE_CURRENT_SOURCE_DIR}/bundle.cmake
  DEPENDS bundle.cmake generate.js package-lock.json ${page} ${adapter} ${demos} ${protos}
  COMMENT "Bundling the viewer's page")
add_library(sinew_viewer_assets STATIC ${CMAKE_CURRENT_BINARY_DIR}/assets.cc)
target_link_libraries(sinew_viewer_assets PRIVATE sinew_options)
sinew_own_target(sinew_viewer_assets)
set_target_properties(sinew_viewer_assets PROPERTIES UNITY_BUILD OFF EXPORT_COMPILE_COMMANDS OFF)

sinew_library(sinew_viewer
  FOLDERS .
  PUBLIC sinew_engine
  PRIVATE sinew_client sinew_exporter sinew_importers sinew_viewer_assets PkgConfig::sinew_httplib)
