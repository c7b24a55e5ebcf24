add_subdirectory(cpp)

# Gives a test what tests/client/workspace.h needs: the real programs, and the checkout.
function(sinew_test_uses_programs name)
  add_dependencies(${name} sinew sinewd)
  target_compile_definitions(${name} PRIVATE
    SINEW_CLI="$<TARGET_FILE:sinew>"
    SINEW_SERVER="$<TARGET_FILE:sinewd>"
    SINEW_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
endfunction()

add_subdirectory(load)

sinew_test(sinew_cli_test
  SOURCES
    cli/access_test.cc cli/chain_test.cc cli/commands_test.cc cli/explain_test.cc cli/guard_test.cc
    cli/replay_test.cc cli/run_test.cc
    importers/bvh_test.cc importers/clips_test.cc importers/encoding_test.cc importers/gltf_test.cc
    importers/imports_test.cc importers/json_test.cc importers/level_test.cc
    importers/mannequin_test.cc importers/roles_test.cc importers/urdf_test.cc
  LIBRARIES sinew_cli sinew_client sinew_importers sinew_mannequin meshoptimizer::meshoptimizer)
sinew_test_uses_programs(sinew_cli_test)
