#include "server/transport/status.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>

namespace sinew::test {
namespace {

std::string Times(int count, const std::string& text) {
  std::string repeated;
  for (int i = 0; i < count; ++i) repeated += text;
  return repeated;
}

std::string TextSent(const std::string& text) {
  return ToGrpc(absl::InvalidArgumentError(text)).error_message();
}

TEST(StatusTextTest, IsKeptWholeWhileItFits) {
  EXPECT_EQ(TextSent("a\nb"), "a\nb");
  EXPECT_EQ(TextSent(Times(2560, "x")), Times(2560, "x"));
}

TEST(StatusTextTest, IsCutBetweenLinesByItsEncodedSizeAndCountsTheRest) {
  const std::string line = Times(333, "%") + "\n";  // 1,002 bytes once encoded.
  EXPECT_EQ(TextSent(Times(10, line)),
            Times(2, line) + "more-problems: 8 more did not fit here; CheckRig lists them");
}

TEST(StatusTextTest, IsCutBetweenCharactersIfItsFirstLineIsTooLong) {
  EXPECT_EQ(TextSent("a" + Times(3000, "é")), "a" + Times(426, "é") + "...");
}

}  // namespace
}  // namespace sinew::test
