# The peer's side of the benchmarks. It is a target of its own so that it gets the flags that suit
# ozz, fused multiply-add among them, and so that they reach nothing of Sinew's.
add_library(sinew_bench_peer STATIC body.cc limbs.cc people.cc)
target_compile_features(sinew_bench_peer PRIVATE cxx_std_20)
target_compile_options(sinew_bench_peer PRIVATE -O3 -march=native -ffp-contract=fast)
target_include_directories(sinew_bench_peer PRIVATE ${PROJECT_SOURCE_DIR}/include)
target_include_directories(sinew_bench_peer SYSTEM PRIVATE ${SINEW_OZZ_ROOT}/include)
sinew_own_target(sinew_bench_peer)

foreach(part animation_offline animation base)
  find_library(ozz_${part} NAMES ozz_${part}_r ozz_${part}
    PATHS ${SINEW_OZZ_ROOT} PATH_SUFFIXES lib lib64 NO_DEFAULT_PATH NO_CACHE REQUIRED)
  target_link_libraries(sinew_bench_peer PRIVATE ${ozz_${part}})
endforeach()
