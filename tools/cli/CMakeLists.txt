# The `sinew` program: a library, so that users can build it with types of their own.

sinew_library(sinew_cli
  FOLDERS .
  PUBLIC sinew_engine
  PRIVATE sinew_client sinew_exporter sinew_importers sinew_load sinew_viewer CLI11::CLI11)

sinew_program(sinew SOURCES main.cc LIBRARIES sinew_cli)
