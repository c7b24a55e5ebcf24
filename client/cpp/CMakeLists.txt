# The client library. It needs the API and gRPC, and nothing of the engine.

sinew_library(sinew_client
  FOLDERS .
  PUBLIC sinew_proto absl::statusor
  PRIVATE sinew_format sinew_grpc absl::str_format absl::strings)
