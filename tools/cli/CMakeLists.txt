# The `sinew` program: a library, so that users can build it with types of their own.

sinew_library(sinew_cli
  SOURCES
    backend.cc bones.cc chain.cc check.cc command_line.cc console.cc explain.cc explanation.cc
    guard.cc import.cc interruption.cc load.cc load_plan.cc playback.cc progress.cc replay.cc
    rig_file.cc run.cc view.cc
  PUBLIC sinew_engine
  PRIVATE sinew_client sinew_importers sinew_load sinew_viewer CLI11::CLI11)

sinew_program(sinew SOURCES main.cc LIBRARIES sinew_cli)
