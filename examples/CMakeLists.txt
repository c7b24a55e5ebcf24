find_package(PkgConfig REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)

sinew_program(sinew-demo
  SOURCES crowd/crowd.cc crowd/main.cc crowd/metrics_page.cc
  LIBRARIES
    sinew_client sinew_mannequin absl::flags absl::flags_parse absl::str_format Eigen3::Eigen
    PkgConfig::httplib)

sinew_program(sinew-custom-server SOURCES custom/main.cc LIBRARIES sinew_server)
