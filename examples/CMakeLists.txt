sinew_library(sinew_example_arguments SOURCES arguments.cc PUBLIC sinew_client PRIVATE CLI11::CLI11)

sinew_program(sinew-demo
  SOURCES crowd/crowd.cc crowd/main.cc
  LIBRARIES
    sinew_example_arguments sinew_mannequin sinew_load absl::str_format Eigen3::Eigen)

# Debian's librecast-dev has no CMake package.
find_path(SINEW_RECAST_HEADERS DetourCrowd.h PATH_SUFFIXES recastnavigation)
if(SINEW_RECAST_HEADERS)
  sinew_library(sinew_station FOLDERS station
    PUBLIC sinew_engine PRIVATE sinew_importers DetourCrowd Detour Recast)
  target_include_directories(sinew_station SYSTEM PUBLIC ${SINEW_RECAST_HEADERS})
  sinew_program(sinew-station SOURCES station/main.cc LIBRARIES sinew_station absl::str_format CLI11::CLI11)
endif()

sinew_program(sinew-custom-server SOURCES custom/main.cc LIBRARIES sinew_server)

add_executable(sinew-predict c/predict.c)
target_link_libraries(sinew-predict PRIVATE Sinew::c)
target_compile_options(sinew-predict PRIVATE -Wall -Wextra -Wpedantic $<$<BOOL:${SINEW_WERROR}>:-Werror>)
set_target_properties(sinew-predict PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF UNITY_BUILD OFF)
if(SINEW_SANITIZE)
  set_target_properties(sinew-predict PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

# The tests build it as a project of its own. Here it is for clang-tidy to read.
sinew_program(game SOURCES cmake/main.cc LIBRARIES Sinew::client Sinew::importers)
set_target_properties(game PROPERTIES EXCLUDE_FROM_ALL ON)
