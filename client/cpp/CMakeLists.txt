# The client library. It needs the API and gRPC, and nothing of the engine.

sinew_library(sinew_client
  SOURCES
    access.cc access_flags.cc client.cc placement.cc raw_streams.cc remote_scene.cc rotations.cc
    scene_keeper.cc server_search.cc tick_log.cc tick_stream.cc transport.cc watch_stream.cc
  PUBLIC sinew_proto absl::statusor
  PRIVATE sinew_grpc absl::str_format absl::strings)
