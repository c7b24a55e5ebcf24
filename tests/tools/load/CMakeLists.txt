sinew_test(sinew_load_test
  SOURCES command_test.cc parts_test.cc
  LIBRARIES sinew_load sinew_mannequin nlohmann_json::nlohmann_json)
sinew_test_uses_programs(sinew_load_test)
