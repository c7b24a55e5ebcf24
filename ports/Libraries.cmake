# The engine's three libraries, as static ones, from Debian's sources of them in SINEW_SOURCES.
#
# Only the files that libsinew and importer/ link are compiled, about half. The targets have the
# libraries' own names, so cmake/Dependencies.cmake looks no further.

# sinew_static_library(NAME HEADERS FOLDER FILE...): each FILE is FOLDER/FILE.cc, below HEADERS.
function(sinew_static_library name headers folder)
  list(TRANSFORM ARGN REPLACE "(.+)" "${SINEW_SOURCES}/${headers}/${folder}/\\1.cc")
  add_library(${name} STATIC EXCLUDE_FROM_ALL ${ARGN})
  target_include_directories(${name} SYSTEM PUBLIC ${SINEW_SOURCES}/${headers})
  target_compile_features(${name} PRIVATE cxx_std_17)
  target_compile_options(${name} PRIVATE -w $<$<BOOL:${EMSCRIPTEN}>:-Os>)
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ${SINEW_SHARED} UNITY_BUILD OFF)
endfunction()

sinew_static_library(protobuf protobuf/src google/protobuf
  any any_lite arena arenastring descriptor descriptor.pb descriptor_database dynamic_message
  extension_set extension_set_heavy field_mask.pb generated_enum_util generated_message_bases
  generated_message_reflection generated_message_tctable_lite generated_message_util
  implicit_weak_message inlined_string_field map map_field message message_lite parse_context
  reflection_ops repeated_field repeated_ptr_field struct.pb text_format unknown_field_set
  wire_format wire_format_lite
  io/coded_stream io/io_win32 io/strtod io/tokenizer io/zero_copy_stream io/zero_copy_stream_impl
  io/zero_copy_stream_impl_lite
  stubs/common stubs/int128 stubs/status stubs/stringpiece stubs/stringprintf
  stubs/structurally_valid stubs/strutil stubs/substitute
  util/field_mask_util)
add_library(protobuf::libprotobuf ALIAS protobuf)

if(WIN32)
  # Its linker wants these before it finds that nothing uses them.
  set(time_zones time_zone_fixed time_zone_if time_zone_impl time_zone_info time_zone_libc
    time_zone_lookup time_zone_posix zone_info_source)
  list(TRANSFORM time_zones PREPEND time/internal/cctz/src/)
endif()
sinew_static_library(abseil abseil absl
  base/internal/cycleclock base/internal/low_level_alloc base/internal/raw_logging
  base/internal/spinlock base/internal/spinlock_wait base/internal/strerror base/internal/sysinfo
  base/internal/thread_identity base/internal/throw_delegate base/internal/unscaledcycleclock
  container/internal/raw_hash_set
  debugging/internal/address_is_readable debugging/internal/demangle debugging/internal/elf_mem_image
  debugging/internal/vdso_support debugging/stacktrace debugging/symbolize
  hash/internal/city hash/internal/hash hash/internal/low_level_hash
  numeric/int128
  profiling/internal/exponential_biased
  status/status status/status_payload_printer status/statusor
  strings/ascii strings/charconv strings/cord strings/cord_analysis strings/escaping strings/match
  strings/numbers strings/str_cat strings/str_replace strings/str_split strings/string_view
  strings/internal/charconv_bigint strings/internal/charconv_parse strings/internal/cord_internal
  strings/internal/cord_rep_btree strings/internal/cord_rep_btree_navigator
  strings/internal/cord_rep_btree_reader strings/internal/cord_rep_consume
  strings/internal/cord_rep_crc strings/internal/cord_rep_ring strings/internal/cordz_functions
  strings/internal/cordz_handle strings/internal/cordz_info strings/internal/escaping
  strings/internal/memutil strings/internal/utf8
  strings/internal/str_format/arg strings/internal/str_format/bind
  strings/internal/str_format/extension strings/internal/str_format/float_conversion
  strings/internal/str_format/output strings/internal/str_format/parser
  synchronization/internal/create_thread_identity synchronization/internal/graphcycles
  synchronization/internal/per_thread_sem synchronization/internal/waiter synchronization/mutex
  time/clock time/duration time/time
  types/bad_optional_access ${time_zones})
target_link_libraries(abseil PRIVATE $<$<BOOL:${WIN32}>:dbghelp>)
foreach(name IN ITEMS
    flat_hash_map flat_hash_set function_ref inlined_vector status statusor str_format strings)
  add_library(absl::${name} ALIAS abseil)
endforeach()

sinew_static_library(hwy highway hwy targets per_target)
add_library(hwy::hwy ALIAS hwy)
