// How a kernel is called. Its header declares a plain function, such as Locate. Its file writes
// LocateLanes, which Highway compiles for each SIMD target, and ends with
//
//   SINEW_EXPORT_KERNEL(Locate, 3);
//
// which defines Locate, of 3 parameters, as a call of the target that is in use.
#pragma once

#include <cstddef>
#include <tuple>

namespace sinew {

template <size_t kIndex, typename Result, typename... Parameters>
std::tuple_element_t<kIndex, std::tuple<Parameters...>> ParameterOf(Result (*)(Parameters...));

template <typename Result, typename... Parameters>
Result ResultOf(Result (*)(Parameters...));

}  // namespace sinew

#define SINEW_PARAMETER(function, i) decltype(ParameterOf<i>(function)) p##i
#define SINEW_ARGUMENT(function, i) p##i
#define SINEW_LIST_1(item, function) item(function, 0)
#define SINEW_LIST_2(item, function) SINEW_LIST_1(item, function), item(function, 1)
#define SINEW_LIST_3(item, function) SINEW_LIST_2(item, function), item(function, 2)
#define SINEW_LIST_4(item, function) SINEW_LIST_3(item, function), item(function, 3)
#define SINEW_LIST_5(item, function) SINEW_LIST_4(item, function), item(function, 4)
#define SINEW_LIST_6(item, function) SINEW_LIST_5(item, function), item(function, 5)
#define SINEW_LIST_7(item, function) SINEW_LIST_6(item, function), item(function, 6)

// NOLINTBEGIN(bugprone-macro-parentheses): `function` is a name that is being defined.
#define SINEW_EXPORT_KERNEL(function, count)                                                    \
  HWY_EXPORT(function##Lanes);                                                                  \
  decltype(ResultOf(function)) function(SINEW_LIST_##count(SINEW_PARAMETER, function)) {        \
    return HWY_DYNAMIC_DISPATCH(function##Lanes)(SINEW_LIST_##count(SINEW_ARGUMENT, function)); \
  }                                                                                             \
  static_assert(true)
// NOLINTEND(bugprone-macro-parentheses)
