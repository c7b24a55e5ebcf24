sinew_test(sinew_end_to_end_test
  SOURCES characters_test.cc continuity_test.cc fox_test.cc readme_test.cc robots_test.cc
  LIBRARIES sinew_client sinew_engine sinew_mannequin)
sinew_test_uses_programs(sinew_end_to_end_test)
