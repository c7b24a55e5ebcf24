# A project of your own. It uses an installed Sinew or, given -DSINEW_GIT=URL, builds one.
cmake_minimum_required(VERSION 3.22)
project(Game LANGUAGES C CXX)

if(SINEW_GIT)
  include(FetchContent)
  set(SINEW_COMMIT main CACHE STRING "The commit of Sinew to build")
  FetchContent_Declare(Sinew GIT_REPOSITORY ${SINEW_GIT} GIT_TAG ${SINEW_COMMIT})
  set(SINEW_COMPONENTS c client importers)
  FetchContent_MakeAvailable(Sinew)
else()
  find_package(Sinew 0.1 REQUIRED COMPONENTS c client importers)
endif()

add_executable(game main.cc)
target_link_libraries(game PRIVATE Sinew::client Sinew::engine Sinew::importers)

add_executable(predict ../c/predict.c)
target_link_libraries(predict PRIVATE Sinew::c)
