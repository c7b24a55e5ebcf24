# sinew-import.wasm: the importers, for `importRig` of the npm package. It is a module of its own, so
# that a game which ships finished rigs does not ship it. It reads neither FBX nor URDF.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS
  *.cc ${checkout}/tools/importers/*.cc ${checkout}/tools/mannequin/*.cc)
list(FILTER sources EXCLUDE REGEX "/importers/((fbx|level|urdf)/[^/]*|json/message_writer.cc)$")
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME unit)
  set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${unit})
endforeach()
set(meshoptimizer ${SINEW_SOURCES}/meshoptimizer/src)
add_executable(sinew-import EXCLUDE_FROM_ALL ${sources}
  ${meshoptimizer}/indexcodec.cpp ${meshoptimizer}/vertexcodec.cpp ${meshoptimizer}/vertexfilter.cpp)
set_target_properties(sinew-import PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)

# These two are only headers, so the system's serve. The rest of its folder must stay out of sight.
find_path(SINEW_EIGEN Eigen/Core PATHS /usr/include/eigen3 NO_CMAKE_FIND_ROOT_PATH REQUIRED)
find_path(SINEW_JSON json.hpp PATHS /usr/include/nlohmann NO_CMAKE_FIND_ROOT_PATH REQUIRED)
file(CREATE_LINK ${SINEW_JSON} ${CMAKE_CURRENT_BINARY_DIR}/nlohmann SYMBOLIC)
target_include_directories(sinew-import PRIVATE ${checkout})
target_include_directories(sinew-import SYSTEM PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR} ${SINEW_EIGEN} ${meshoptimizer})
target_compile_definitions(sinew-import PRIVATE EIGEN_DONT_VECTORIZE EIGEN_MPL2_ONLY)
target_link_libraries(sinew-import PRIVATE sinew_engine sinew_recording)

sinew_wasm_module(sinew-import sinew_import)
target_link_options(sinew-import PRIVATE -sFILESYSTEM=1 -sEXPORTED_RUNTIME_METHODS=FS)
