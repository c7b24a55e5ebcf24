add_subdirectory(cpp)
add_subdirectory(importers)
add_subdirectory(cli)
