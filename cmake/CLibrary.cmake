# How libsinew is linked on each platform. The build and ports/ both read it.

# sinew_wasm_module(TARGET FUNCTION...)
# Links a program as an ES module that exports these C functions. The module imports nothing, so any
# bundler takes it, and Node.js gives it the bytes of its .wasm file.
function(sinew_wasm_module target)
  list(APPEND ARGN malloc free)
  list(TRANSFORM ARGN PREPEND _)
  list(JOIN ARGN , functions)
  target_link_options(${target} PRIVATE
    # A higher level would run Binaryen, and conda-forge's is too old for its Emscripten.
    -O1 --no-entry LINKER:--strip-all,--compress-relocations
    -sMODULARIZE -sEXPORT_ES6 -sEXPORT_NAME=createSinew -sENVIRONMENT=web
    -sFILESYSTEM=0 -sDYNAMIC_EXECUTION=0 -sSUPPORT_LONGJMP=0 -sALLOW_MEMORY_GROWTH -sSTACK_SIZE=4MB
    -sINCOMING_MODULE_JS_API=instantiateWasm,locateFile,wasmBinary
    -sEXPORTED_FUNCTIONS=${functions}
    -sEXPORTED_RUNTIME_METHODS=HEAPU8,HEAP32,HEAPU32,HEAPF32,HEAPF64,UTF8ToString)
  set_target_properties(${target} PROPERTIES
    SUFFIX .mjs RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/lib)
endfunction()

# sinew_c_library(VERSION)
# Links the objects of sinew_c_api as the target sinew_c, which exports only what sinew.h declares.
function(sinew_c_library version)
  cmake_path(GET CMAKE_CURRENT_FUNCTION_LIST_DIR PARENT_PATH root)
  if(EMSCRIPTEN)
    add_executable(sinew_c $<TARGET_OBJECTS:sinew_c_api>)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${root}/include/sinew/sinew.h)
    file(READ ${root}/include/sinew/sinew.h header)
    string(REGEX MATCHALL "\nSINEW_API [^(]+" functions "${header}")
    list(TRANSFORM functions REPLACE ".*[ *\n]" "")
    sinew_wasm_module(sinew_c ${functions})
  else()
    add_library(sinew_c SHARED $<TARGET_OBJECTS:sinew_c_api>)
    set_target_properties(sinew_c PROPERTIES VERSION ${version} SOVERSION 0)
  endif()
  target_link_libraries(sinew_c PRIVATE $<LINK_ONLY:sinew_c_api>)
  set_target_properties(sinew_c PROPERTIES OUTPUT_NAME sinew LINKER_LANGUAGE CXX)

  if(WIN32)
    set_target_properties(sinew_c PROPERTIES PREFIX "" IMPORT_PREFIX "" IMPORT_SUFFIX .lib)
  elseif(APPLE)
    target_link_options(sinew_c PRIVATE LINKER:-exported_symbol,_sinew_*)
  elseif(NOT EMSCRIPTEN)
    # Protobuf keeps pointers into it, so it must stay loaded though an editor reloads its plug-ins.
    target_link_options(sinew_c PRIVATE
      LINKER:--version-script=${root}/solvers/c_api/exports.map LINKER:--as-needed LINKER:-z,nodelete)
    set_property(TARGET sinew_c APPEND PROPERTY LINK_DEPENDS ${root}/solvers/c_api/exports.map)
  endif()
endfunction()
