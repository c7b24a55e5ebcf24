#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "sinew/importers.h"
#include "tests/support/messages.h"
#include "tests/tools/importers/reading.h"

namespace sinew::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* kLeftArmInShiftJis = "\x8D\xB6\x98\x72";

// A file of each text format, with a bone called @ on line 2.
const std::vector<File>& TextFiles() {
  static const std::vector<File> kFiles = {
      {"m.bvh", "HIERARCHY\nROOT @\n{\n OFFSET 0 1 0\n End Site\n{\n OFFSET 0 1 0\n}\n}\n"},
      {"m.gltf", "{\"asset\": {\"version\": \"2.0\"},\n \"nodes\": [{\"name\": \"@\"}]}"},
      {"m.urdf", "<?xml version='1.0' encoding='UTF-8'?><robot>\n <link name='@'/>\n</robot>"},
      {"m.urdf", "<robot>\n <link name='@'/>\n</robot>"},
      {"m.json", "{\"scene\": {\"rigs\":\n {\"r\": {\"bones\": [{\"name\": \"@\"}]}}}}"},
  };
  return kFiles;
}

std::string WithBone(const std::string& text, const std::string& name) {
  return absl::StrReplaceAll(text, {{"@", name}});
}

std::string Utf16WithLeftArm(const std::string& text, bool big_endian) {
  std::u16string units = u"\uFEFF";
  for (const char c : text) units += c == '@' ? u"左腕" : std::u16string(1, c);
  std::string bytes;
  for (const char16_t unit : units) {
    bytes += static_cast<char>(big_endian ? unit >> 8 : unit);
    bytes += static_cast<char>(big_endian ? unit : unit >> 8);
  }
  return bytes;
}

std::string BitsOfFile(const std::string& name, const std::string& bytes) {
  const absl::StatusOr<Document> document = ParseDocument({name, bytes}, Assume::kRig);
  if (!document.ok()) return document.status().ToString();
  if (const auto* imported = std::get_if<ImportedRig>(&*document)) return Bits(imported->rig);
  return Bits(std::get<ScenarioDocument>(*document).scenario);
}

TEST(EncodingTest, EveryFormatReadsTheSameHoweverItWasSaved) {
  for (const auto& [name, text] : TextFiles()) {
    const std::string utf8 = WithBone(text, "左腕");
    const std::string clean = BitsOfFile(name, utf8);
    ASSERT_THAT(clean, HasSubstr("左腕"));
    const std::string little = Utf16WithLeftArm(text, /*big_endian=*/false);
    const std::string big =
        Utf16WithLeftArm(absl::StrReplaceAll(text, {{"UTF-8", "UTF-16"}}), /*big_endian=*/true);
    for (const std::string& saved : {little, big, "\xEF\xBB\xBF" + utf8,
                                     absl::StrReplaceAll(utf8, {{"\n", "\r\n"}, {" ", "\t"}})}) {
      EXPECT_EQ(BitsOfFile(absl::AsciiStrToUpper(name), saved), clean) << name;
      EXPECT_EQ(BitsOfFile("<stdin>", saved), clean) << name;
    }
    EXPECT_THAT(RefusalOf(name, little.substr(0, little.size() - 1)), StartsWith("cut-off"));
  }
}

TEST(EncodingTest, OtherEncodingsAreRefusedWithTheLineAndTheIconvStep) {
  const auto refused = [](const std::string& name) {
    return AllOf(StartsWith("wrong-format: " + name + ":2: this line is not UTF-8"),
                 HasSubstr("`iconv -f ENCODING -t UTF-8 "));
  };
  for (const char* bone : {kLeftArmInShiftJis, "t\xEAte", "\xED\xA0\x80", "\xF4\x90\x80\x80"}) {
    for (const auto& [name, text] : TextFiles()) {
      EXPECT_THAT(RefusalOf(name, WithBone(text, bone)), refused(name));
      EXPECT_THAT(RefusalOf("<stdin>", WithBone(text, bone)), refused("<stdin>"));
    }
    const File motion = {"m", WithBone(TextFiles()[0].bytes, bone)};
    EXPECT_THAT(std::string(ReadBvhMotion(motion).status().message()), refused("m"));
    const File level = {"m", WithBone(TextFiles()[1].bytes, bone)};
    EXPECT_THAT(std::string(ImportLevel(level).status().message()), refused("m"));
  }
}

TEST(EncodingTest, XmlMayDeclareItsEncoding) {
  const auto declared = [](const char* encoding, const char* bone) {
    return absl::StrReplaceAll(TextFiles()[2].bytes, {{"UTF-8", encoding}, {"@", bone}});
  };
  EXPECT_EQ(ReadAs<ImportedRig>("m", declared("ISO-8859-1", "t\xEAte")).rig.bones(0).name(),
            "tête");
  EXPECT_EQ(ReadAs<ImportedRig>("m", declared("Shift_JIS", kLeftArmInShiftJis)).rig.bones(0).name(),
            "左腕");
  EXPECT_EQ(ReadAs<ImportedRig>("m", declared("ASCII", "tête")).rig.bones(0).name(), "tête");
  EXPECT_THAT(RefusalOf("m", declared("Runic", "t\xEAte")),
              StartsWith("wrong-format: m:1: it cannot be read as"));
}

TEST(EncodingTest, ABinaryRigIsNeverTakenForText) {
  // The length of the first bone is the file's second byte, which at some point is { or [ or <.
  for (size_t length = 1; length < 140; ++length) {
    v1::Rig rig;
    rig.add_bones()->set_name(std::string(length, 'a'));
    rig.add_bones()->mutable_rest()->mutable_translation()->set_x(-0.1);
    EXPECT_EQ(BitsOfFile("<stdin>", Bits(rig)), Bits(rig)) << length;
  }
}

TEST(EncodingTest, AClipIsNamedForItsFileOnlyIfThatNameIsUtf8) {
  const std::string bvh =
      "hierarchy root a\n{ channels 1 xrotation } motion frames: 1 frame time: 1 0\n";
  EXPECT_EQ(ReadAs<ImportedRig>("歩き.bvh", bvh).rig.clips(0).name(), "歩き");
  EXPECT_EQ(ReadAs<ImportedRig>(kLeftArmInShiftJis, bvh).rig.clips(0).name(), "animation_0");
}

}  // namespace
}  // namespace sinew::test
