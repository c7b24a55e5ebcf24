# The load tester behind `sinew load`.

sinew_library(sinew_load
  FOLDERS .
  PUBLIC sinew_client sinew_engine gRPC::grpc++
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::sinew_httplib)
