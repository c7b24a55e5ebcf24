# The client library. It needs the API and gRPC, and nothing of the engine.

sinew_library(sinew_client
  SOURCES client.cc raw_streams.cc rotations.cc tick_stream.cc transport.cc watch_stream.cc
  PUBLIC sinew_proto absl::statusor
  PRIVATE sinew_grpc absl::strings)
