# Only `./dev ports` needs it.
sinew_program(sinew-ports
  SOURCES main.cc ../benchmarks/cast.cc ../benchmarks/scenes.cc
  LIBRARIES sinew_engine sinew_mannequin sinew_recording)
set_target_properties(sinew-ports PROPERTIES EXCLUDE_FROM_ALL ON)
