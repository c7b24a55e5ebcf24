# One instrumented build serves both the tests and the fuzzers, so it needs Clang.

if(NOT CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  message(FATAL_ERROR "SINEW_SANITIZE needs Clang: use the preset `sanitize` in an empty folder")
endif()

target_compile_options(sinew_options INTERFACE
  -fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all -fno-omit-frame-pointer
  -fsanitize-ignorelist=${CMAKE_CURRENT_LIST_DIR}/unchecked.txt
  -fsanitize-coverage-ignorelist=${CMAKE_CURRENT_LIST_DIR}/uncovered.txt
  # From version 18, Clang's names for some templates differ from those in libraries that GCC built.
  -fclang-abi-compat=17)
target_compile_definitions(sinew_options INTERFACE _GLIBCXX_ASSERTIONS)
target_link_options(sinew_options INTERFACE -fsanitize=address,undefined,fuzzer-no-link)
