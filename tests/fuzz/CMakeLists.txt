# sinew-fuzz, which only `./dev fuzz` builds. Clang compiles a second, instrumented copy of the
# importers, and links it to this build's other libraries as they are.

add_library(sinew_fuzz_target OBJECT importers_fuzz.cc)
target_link_libraries(sinew_fuzz_target PUBLIC sinew_importers)
sinew_warnings(sinew_fuzz_target)

get_target_property(folder sinew_importers SOURCE_DIR)
get_target_property(sources sinew_importers SOURCES)
get_target_property(libraries sinew_importers LINK_LIBRARIES)
list(TRANSFORM sources PREPEND ${folder}/)
list(FILTER libraries INCLUDE REGEX "^sinew_")
set(instrument -fsanitize=fuzzer,address,undefined -fno-sanitize=vptr -fno-sanitize-recover=all)

add_executable(sinew-fuzz EXCLUDE_FROM_ALL ${sources})
target_link_libraries(sinew-fuzz PRIVATE sinew_fuzz_target ${libraries})
target_include_directories(sinew-fuzz SYSTEM PRIVATE
  $<TARGET_PROPERTY:sinew_importers,INCLUDE_DIRECTORIES>)
target_compile_definitions(sinew-fuzz PRIVATE $<TARGET_PROPERTY:sinew_importers,COMPILE_DEFINITIONS>)
# From version 18, Clang's names for some templates differ from those in libraries that GCC built.
target_compile_options(sinew-fuzz PRIVATE
  ${instrument} -O0 -gline-tables-only -D_GLIBCXX_ASSERTIONS -fclang-abi-compat=17)
target_link_options(sinew-fuzz PRIVATE ${instrument})
set_target_properties(sinew-fuzz PROPERTIES
  CXX_COMPILER_LAUNCHER ${CMAKE_CURRENT_SOURCE_DIR}/with-clang
  CXX_LINKER_LAUNCHER ${CMAKE_CURRENT_SOURCE_DIR}/with-clang
  EXPORT_COMPILE_COMMANDS OFF)
