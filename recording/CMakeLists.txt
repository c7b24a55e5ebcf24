# Recordings. It needs the API's messages, and neither gRPC nor the engine.

sinew_library(sinew_recording
  FOLDERS .
  PUBLIC sinew_proto sinew_format absl::statusor
  PRIVATE absl::str_format absl::strings)
