# The load tester behind `sinew load`.

# Apart, so that the demo needs no engine.
sinew_library(sinew_metrics_page
  SOURCES metrics_page.cc
  PUBLIC absl::statusor
  PRIVATE absl::strings PkgConfig::sinew_httplib)

sinew_library(sinew_load
  SOURCES
    capacity.cc cast.cc driver.cc histogram.cc made_up_ticks.cc plot.cc pose_check.cc recording.cc
    report.cc server_usage.cc study.cc tally.cc trial.cc
  PUBLIC sinew_client sinew_engine sinew_metrics_page gRPC::grpc++
  PRIVATE nlohmann_json::nlohmann_json)
