# Windows x64, by the Clang, libc++ and MinGW-w64 that come with Zig. MinGW's own g++ misaligns the
# stack slots of AVX vectors.

set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)

find_program(SINEW_ZIG zig REQUIRED)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES SINEW_ZIG)
set(CMAKE_C_COMPILER ${SINEW_ZIG} cc --target=x86_64-windows-gnu)
set(CMAKE_CXX_COMPILER ${SINEW_ZIG} c++ --target=x86_64-windows-gnu)
set(CMAKE_CXX_ARCHIVE_CREATE "\"${SINEW_ZIG}\" ar qcs <TARGET> <OBJECTS>")
set(CMAKE_CXX_ARCHIVE_FINISH "")

# Zig adds debug information unless it is told not to, and lets no function use 512-bit vectors.
set(CMAKE_CXX_FLAGS_INIT "-g0 -DHWY_BROKEN_TARGETS=HWY_AVX3")
