# The C library's tests share this program.
sinew_test(sinew_examples_test
  SOURCES examples_test.cc ../client/c/c_test.cc
  LIBRARIES sinew_c sinew_importers)
sinew_test_uses_programs(sinew_examples_test)
add_dependencies(sinew_examples_test sinew-demo sinew-shards sinew-custom-server)
target_compile_definitions(sinew_examples_test PRIVATE
  SINEW_LIBRARY="$<TARGET_FILE:sinew_c>"
  SINEW_READELF="${CMAKE_READELF}"
  SINEW_NM="${CMAKE_NM}"
  SINEW_DEMO="$<TARGET_FILE:sinew-demo>"
  SINEW_SHARDS="$<TARGET_FILE:sinew-shards>"
  SINEW_CUSTOM_SERVER="$<TARGET_FILE:sinew-custom-server>")
