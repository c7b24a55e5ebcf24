add_subdirectory(cpp)
add_subdirectory(importers)
add_subdirectory(viewer)
add_subdirectory(cli)
