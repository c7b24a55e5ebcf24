# Writes assets.cc in the working directory, and the page's message types in generated/. If the page
# cannot be bundled for want of Node.js or its packages, the file has no assets, and the build goes on.
#
#   cmake -DROOT=... -DPROTOC=... -DWITH_PAGE=ON -P bundle.cmake
cmake_minimum_required(VERSION 3.22)

set(viewer ${ROOT}/tools/viewer)
set(out ${CMAKE_CURRENT_BINARY_DIR})

function(install_packages succeeded)
  set(installed ${viewer}/node_modules/.package-lock.json)
  set(result 0)
  if(${viewer}/package-lock.json IS_NEWER_THAN ${installed})
    execute_process(COMMAND npm ci --ignore-scripts --no-audit --no-fund --fetch-retries=1
      WORKING_DIRECTORY ${viewer} RESULT_VARIABLE result OUTPUT_QUIET TIMEOUT 300)
  endif()
  if(result EQUAL 0)
    execute_process(COMMAND ${viewer}/node_modules/.bin/esbuild --version
      RESULT_VARIABLE result OUTPUT_QUIET)
  endif()
  string(COMPARE EQUAL "${result}" 0 ok)
  set(${succeeded} ${ok} PARENT_SCOPE)
endfunction()

function(embed name path)
  file(READ ${path} bytes HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
  file(APPEND ${out}/assets.new "      {\"${name}\", \"${bytes}\"sv},\n")
endfunction()

file(REMOVE ${out}/bundled.stamp)
file(WRITE ${out}/assets.new [[
#include "tools/viewer/assets.h"

const sinew::viewer::AssetMap& sinew::viewer::Assets() {
  using namespace std::string_view_literals;
  static const AssetMap kAssets = {
]])

if(WITH_PAGE)
  install_packages(ready)
endif()
if(ready)
  execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND node ${viewer}/generate.js ${PROTOC})
  execute_process(COMMAND_ERROR_IS_FATAL ANY WORKING_DIRECTORY ${viewer}
    COMMAND node_modules/.bin/esbuild page/main.ts --bundle --minify --format=esm
      --alias:sinew-client=../../client/node/src --alias:three=three # One copy of three.js: ours.
      --tsconfig-raw={} --log-level=warning --outfile=${out}/main.js)
  execute_process(COMMAND_ERROR_IS_FATAL ANY
    COMMAND ${PROTOC} -I ${ROOT}/proto --include_imports --include_source_info
      --descriptor_set_out=${out}/schema.pb sinew/v1/rig.proto)
  embed(/ ${viewer}/page/index.html)
  embed(/style.css ${viewer}/page/style.css)
  embed(/main.js ${out}/main.js)
  embed(schema ${out}/schema.pb)
  file(GLOB demos ${ROOT}/examples/demos/*.json)
  foreach(demo IN LISTS demos)
    cmake_path(GET demo STEM name)
    embed(demo:${name} ${demo})
  endforeach()
elseif(WITH_PAGE)
  message(NOTICE "Building without the viewer's page: it needs Node.js, and `npm ci` to succeed")
endif()

file(APPEND ${out}/assets.new "  };\n  return kAssets;\n}\n")
file(COPY_FILE ${out}/assets.new ${out}/assets.cc ONLY_IF_DIFFERENT)
if(ready OR NOT WITH_PAGE)
  file(TOUCH ${out}/bundled.stamp)
endif()
