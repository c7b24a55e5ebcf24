sinew_test(sinew_weights_test
  SOURCES
    chain_test.cc conditions_test.cc controller_test.cc crowd_test.cc custom_test.cc
    look_at_range_test.cc scenarios_test.cc ../targets/anchors_test.cc ../targets/slots_test.cc
  LIBRARIES sinew_engine)
target_compile_definitions(sinew_weights_test PRIVATE SINEW_EXAMPLES="${PROJECT_SOURCE_DIR}/examples")
