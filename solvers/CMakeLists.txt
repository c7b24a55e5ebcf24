# The engine: no gRPC, no clock and no files.

sinew_library(sinew_engine
  SOURCES scene/scenario.cc
  PUBLIC sinew_proto absl::statusor absl::strings absl::str_format absl::function_ref)
