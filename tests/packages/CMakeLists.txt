# What examples/cmake leaves untried of an installed Sinew: the server and the command as libraries.
cmake_minimum_required(VERSION 3.22)
project(Installed LANGUAGES C CXX)

add_subdirectory(${DATA}/examples/cmake example)

find_package(Sinew REQUIRED)
file(CONFIGURE OUTPUT own.cc CONTENT [[
#include <sinew/cli.h>
#include <sinew/raw_streams.h>
#include <sinew/recording.h>

int main(int argc, char** argv) { return sinew::RunCommandLine(argc, argv); }
]])
add_executable(own ${CMAKE_CURRENT_BINARY_DIR}/own.cc)
target_link_libraries(own PRIVATE Sinew::cli Sinew::recording)

add_executable(custom ${DATA}/examples/custom/main.cc)
target_include_directories(custom PRIVATE ${DATA})
target_link_libraries(custom PRIVATE Sinew::server)
