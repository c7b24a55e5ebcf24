sinew_program(sinew-demo
  SOURCES crowd/crowd.cc crowd/main.cc
  LIBRARIES
    sinew_client sinew_mannequin sinew_metrics_page absl::flags absl::flags_parse absl::str_format
    Eigen3::Eigen)

sinew_program(sinew-custom-server SOURCES custom/main.cc LIBRARIES sinew_server)
