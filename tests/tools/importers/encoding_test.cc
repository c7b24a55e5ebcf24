#include "tools/importers/encoding.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "tests/support/messages.h"
#include "tests/tools/importers/reading.h"

namespace sinew::test {
namespace {

// In Latin-1, so that each byte is a character.
const std::vector<File>& AccentedFiles() {
  static const std::vector<File> kFiles = {
      {"m.bvh", "HIERARCHY\nROOT t\xEAte\n{\n OFFSET 0 1 0\n End Site\n{\n OFFSET 0 1 0\n}\n}\n"},
      {"m.gltf", "{\"asset\": {\"version\": \"2.0\"},\n \"nodes\": [{\"name\": \"t\xEAte\"}]}"},
      {"m.urdf",
       "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<robot name=\"r\">\n <link "
       "name=\"t\xEAte\"/>\n</robot>"},
      {"m.json", "{\"scene\": {\"rigs\":\n {\"r\": {\"bones\": [{\"name\": \"t\xEAte\"}]}}}}"},
  };
  return kFiles;
}

std::string BitsOfFile(const std::string& name, const std::string& bytes) {
  const absl::StatusOr<Document> document = ParseDocument({name, bytes}, Assume::kRig);
  if (!document.ok()) return document.status().ToString();
  if (const auto* imported = std::get_if<ImportedRig>(&*document)) return Bits(imported->rig);
  return Bits(std::get<ScenarioDocument>(*document).scenario);
}

TEST(EncodingTest, EveryFormatReadsTheSameHoweverItWasSaved) {
  for (const File& file : AccentedFiles()) {
    const std::string utf8 = absl::StrReplaceAll(file.bytes, {{"\xEA", "ê"}});
    const std::string clean = BitsOfFile(file.name, utf8);
    ASSERT_THAT(clean, testing::HasSubstr("tête"));
    std::string little = "\xFF\xFE";
    std::string big = "\xFE\xFF";
    for (const char c : absl::StrReplaceAll(file.bytes, {{"UTF-8", "UTF-16"}})) {
      little += {c, '\0'};
      big += {'\0', c};
    }
    for (const std::string& saved : {little, big, "\xEF\xBB\xBF" + utf8,
                                     absl::StrReplaceAll(utf8, {{"\n", "\r\n"}, {" ", "\t"}})}) {
      EXPECT_EQ(BitsOfFile(absl::AsciiStrToUpper(file.name), saved), clean) << file.name;
      EXPECT_EQ(BitsOfFile("<stdin>", saved), clean) << file.name;
    }
    little.pop_back();
    EXPECT_THAT(RefusalOf(file.name, little), testing::StartsWith("cut-off"));
  }
}

TEST(EncodingTest, BvhMayBeInLatin1WithKeywordsInAnyCase) {
  const std::string latin1 = AccentedFiles()[0].bytes;
  EXPECT_EQ(BitsOfFile("m", absl::AsciiStrToLower(latin1)),
            BitsOfFile("m", absl::StrReplaceAll(latin1, {{"\xEA", "ê"}})));
}

}  // namespace
}  // namespace sinew::test
