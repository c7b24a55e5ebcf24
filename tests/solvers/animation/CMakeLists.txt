sinew_test(sinew_animation_test
  SOURCES
    clip_test.cc crowd_test.cc detail_test.cc layer_test.cc machine_test.cc refusal_test.cc
    skin_test.cc ../scene/packing_test.cc ../scene/sharing_test.cc
  LIBRARIES sinew_engine)
