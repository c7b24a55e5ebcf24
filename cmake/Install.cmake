# What `cmake --install` copies. The install component `runtime` is what programs need to run, and
# `development` what they need to be built.

include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Sinew)
set(data_folder ${CMAKE_INSTALL_DATADIR}/sinew)

# sinew_install(COMPONENT TARGETS ... [PROGRAM ...])
function(sinew_install component)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" PROGRAM TARGETS)
  if(NOT component IN_LIST sinew_components)
    return()
  endif()
  foreach(target IN LISTS arg_TARGETS)
    string(REPLACE sinew_ "" name ${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  endforeach()
  install(TARGETS ${arg_TARGETS} EXPORT ${component}
    ARCHIVE COMPONENT development
    RUNTIME COMPONENT runtime
    LIBRARY COMPONENT runtime) # With the name libsinew.so, by which C# and the like load it.
  install(EXPORT ${component} NAMESPACE Sinew:: DESTINATION ${package_folder} COMPONENT development)

  if(arg_PROGRAM)
    install(TARGETS ${arg_PROGRAM} COMPONENT runtime)
    foreach(file IN ITEMS
        bash:bash-completion/completions:${arg_PROGRAM}
        zsh:zsh/vendor-completions:_${arg_PROGRAM}
        fish:fish/vendor_completions.d:${arg_PROGRAM}.fish)
      string(REPLACE : ";" parts ${file})
      list(POP_FRONT parts shell folder name)
      install(FILES shell/sinew.${shell}
        DESTINATION ${CMAKE_INSTALL_DATADIR}/${folder} RENAME ${name} COMPONENT runtime)
    endforeach()
  endif()
endfunction()

sinew_install(recording TARGETS sinew_options sinew_proto sinew_format sinew_recording)
sinew_install(engine TARGETS sinew_highway sinew_engine)
sinew_install(c TARGETS sinew_c)
sinew_install(client TARGETS sinew_client)
sinew_install(server TARGETS sinew_server_proto sinew_server PROGRAM sinewd)
sinew_install(importers TARGETS sinew_mannequin sinew_importers)
sinew_install(cli
  TARGETS sinew_exporter sinew_load sinew_viewer_assets sinew_viewer sinew_cli PROGRAM sinew)
if(TARGET sinew_grpc)
  set_target_properties(sinew_grpc PROPERTIES EXPORT_NAME grpc)
  install(TARGETS sinew_grpc EXPORT grpc COMPONENT development)
  install(EXPORT grpc NAMESPACE Sinew:: DESTINATION ${package_folder} COMPONENT development)
endif()

install(DIRECTORY include/sinew ${PROJECT_BINARY_DIR}/proto/sinew DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}
  COMPONENT development FILES_MATCHING PATTERN *.h)
# A program that was written against one release works with every later one.
write_basic_package_version_file(SinewConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(
  FILES
    cmake/Components.cmake cmake/Dependencies.cmake cmake/SinewConfig.cmake
    ${PROJECT_BINARY_DIR}/SinewConfigVersion.cmake
  DESTINATION ${package_folder} COMPONENT development)

install(DIRECTORY proto/sinew DESTINATION ${data_folder}/proto COMPONENT runtime)
install(DIRECTORY examples DESTINATION ${data_folder} COMPONENT runtime
  PATTERN node_modules EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/sinew COMPONENT runtime)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/sinew COMPONENT runtime)

if(PROJECT_IS_TOP_LEVEL AND CMAKE_SYSTEM_NAME STREQUAL Linux)
  include(${CMAKE_CURRENT_LIST_DIR}/Debian.cmake)
endif()
