#include "tools/importers/json/json.h"

#include <gmock/gmock.h>
#include <google/protobuf/struct.pb.h>
#include <gtest/gtest.h>

#include <cmath>

#include "tests/support/messages.h"
#include "tests/tools/importers/reading.h"
#include "tools/importers/json/message_reader.h"
#include "tools/importers/json/message_writer.h"
#include "tools/importers/refusal.h"

namespace sinew::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;

v1::Scenario ReadJsonScenario(const std::string& json) {
  return ReadAs<ScenarioDocument>("s.json", json, Assume::kScenario).scenario;
}

std::string TickMistake(const std::string& tick) {
  return RefusalOf("s.json", "{\"ticks\": [{},\n" + tick + "\n]}");
}

TEST(JsonTest, ReadsEveryKindOfFieldAsProtobufDoes) {
  const std::string json = R"({"scene": {"metresPerUnit": "0.01", "output": {"bones": "ALL",
      "form": 1, "world": ["a", "é\n"], "diagnostics": true}, "up": null},
    "ticks": [{"number": "18446744073709551615", "repeat": 1e2, "dt": 0, "despawn": [1, "2", 3.0],
      "remove_entities": ["x"], "entities": {"": {}},
      "updates": [{"globalWeight": 0.1, "parameters": {"p": -2.5e-3}, "pose": {"scales": [1, 2]}}],
      "blocks": [{"ids": "+/8=", "rotations": "-_8"}]}]})";
  EXPECT_EQ(Bits(ReadJsonScenario(json)), Bits(FromJson<v1::Scenario>(json)));
}

TEST(JsonTest, WhatIsWrittenReadsBackBitForBitButForMinusZero) {
  v1::Rig rig;
  v1::Transform& rest = *rig.add_bones()->mutable_rest();
  rest.mutable_translation()->set_x(-0.0);
  rest.mutable_translation()->set_y(0.1 + 0.2);
  rest.mutable_translation()->set_z(std::numeric_limits<double>::denorm_min());
  rest.mutable_rotation()->set_x(std::numeric_limits<float>::max());
  rest.mutable_rotation()->set_y(std::nextafter(1.0F, 0.0F));
  rest.mutable_rotation()->set_z(-0.0F);
  const std::string json = *ToJson(rig, JsonLayout::kIndented);
  const std::string binary = rig.SerializeAsString();
  rest.mutable_translation()->set_x(0);
  rest.mutable_rotation()->set_z(0);
  EXPECT_EQ(Bits(ReadAs<ImportedRig>("r.json", json).rig), Bits(rig));
  EXPECT_EQ(Bits(ReadAs<ImportedRig>("r.pb", binary).rig), Bits(rig));
}

TEST(JsonTest, WritesMapsInOrderOnOneLine) {
  v1::SessionUpdate update;
  for (const char* name : {"d", "a", "e", "c", "b"}) (*update.mutable_parameters())[name] = 1;
  EXPECT_EQ(*ToJson(update, JsonLayout::kOneLine),
            "{\"parameters\":{\"a\":1,\"b\":1,\"c\":1,\"d\":1,\"e\":1}}\n");
}

TEST(JsonTest, LeavesNanAndUnnamedEnumNumbersToTheEngine) {
  const v1::Scenario scenario = ReadJsonScenario(R"({"scene": {"output": {"bones": 7}},
      "ticks": [{"dt": "NaN"}, {"updates": [{"global_weight": "-Infinity"}]}]})");
  EXPECT_TRUE(std::isnan(scenario.ticks(0).dt()));
  EXPECT_EQ(scenario.ticks(1).updates(0).global_weight(), -INFINITY);
  EXPECT_EQ(static_cast<int>(scenario.scene().output().bones()), 7);
}

TEST(JsonTest, ReadsWellKnownTypesInTheirOwnForms) {
  google::protobuf::Struct settings;
  ASSERT_TRUE(ReadMessage(*ParseJsonTree(R"({"a": [1, "b"]})", "f"), "f", settings).ok());
  EXPECT_EQ(settings.fields().at("a").list_value().values(1).string_value(), "b");
}

TEST(JsonTest, AMistakeHasItsCodeLinePathAndMend) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"spwan": []})", R"(unknown-field: s.json:2: ticks[1]: Tick has no field "spwan"; )"
                           R"(did you mean "spawn"?)"},
      {R"({"spawn": [{"colour": 1}]})",
       "ticks[1].spawn[0]: Spawn has no field \"colour\"; use one "
       "of id, rig"},
      {R"({"dt": 1, "dt": 2})", "duplicate: s.json:2: ticks[1].dt: it is already given on line 2"},
      {R"({"remove_entities": [], "removeEntities": []})", "duplicate: s.json:2: ticks[1].remove_"},
      {R"({"entities": {"a": {}, "a": {}}})", R"(duplicate: s.json:2: ticks[1].entities["a"]:)"},
      {R"({"dt": "fast"})", R"(wrong-type: s.json:2: ticks[1].dt: found the string "fast")"},
      {R"({"dt": "0,5"})", "wrong-type: s.json:2: ticks[1].dt"},
      {R"({"despawn": 3})", "ticks[1].despawn: found 3; write an array"},
      {R"({"despawn": [1, null]})", "ticks[1].despawn[1]: found null"},
      {R"({"despawn": [1.5]})", "found 1.5; write a whole number"},
      {R"({"despawn": [-1]})", "out-of-range: s.json:2: ticks[1].despawn[0]"},
      {R"({"despawn": [18446744073709551616]})", "from 0 to 18446744073709551615"},
      {R"({"repeat": 4294967296})", "from 0 to 4294967295"},
      {R"({"updates": [{"global_weight": 1e39}]})", "out-of-range: s.json:2: ticks[1].updates[0]"},
      {R"({"dt": 1e999})", "out-of-range: s.json:2:"},
      {R"({"updates": [{"teleport": 1}]})", "found 1; write true or false"},
      {R"({"updates": [{"rig": 7}]})", "found 7; write a string"},
      {R"({"updates": [{"output": {"bones": "all"}}]})", R"(no value "all"; did you mean "ALL"?)"},
      {R"({"entities": {"a": {"scale": [1, 1, 1]}}})", "write an object with fields among x, y, z"},
      {R"({"entities": []})", "ticks[1].entities: found an array; write an object keyed by name"},
      {R"({"blocks": [{"ids": "!"}]})", "write bytes as a base64 string"},
      {R"({"rigs": {"r": {"sets": [{"processors": [{"parameter": {}, "targetExists": {}}]}]}}})",
       R"(conflict: s.json:2: ticks[1].rigs["r"].sets[0].processors[0].target_exists)"},
  };
  for (const auto& [tick, expected] : cases) EXPECT_THAT(TickMistake(tick), HasSubstr(expected));
}

TEST(JsonTest, ASyntaxMistakeHasItsLineAndMend) {
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"dt": 1,})", "remove the comma"}, {R"({"despawn": [1,]})", "remove the comma"},
      {R"({"dt": 1 "repeat": 2})", "comma"}, {"// note", "no comments"},
      {R"({"scene": "a})", "closing quote"}, {R"({"scene": "models\hero"})", "backslash twice"},
      {"{dt: 1}", "double quotes"},          {R"({"dt": NaN})", "double quotes"},
  };
  for (const auto& [tick, mend] : cases) {
    EXPECT_THAT(TickMistake(tick), AllOf(StartsWith("malformed: s.json:2: "), HasSubstr(mend)));
  }
  EXPECT_THAT(RefusalOf("s.json", "{\n\"ticks\": [\n{},\n{}"),
              AllOf(StartsWith("cut-off: s.json:4: "), HasSubstr("array that starts on line 2")));
}

TEST(JsonTest, ListsEveryMistakeUpToAHundred) {
  const auto count = [](int mistakes) {
    std::string json = R"({"ticks": [{})";
    for (int i = 0; i < mistakes; ++i) json += ", 0";
    return ProblemsOf(ParseDocument({"s.json", json + "]}"}, Assume::kScenario).status()).size();
  };
  EXPECT_EQ(count(3), 3U);
  EXPECT_EQ(count(500), 101U);
}

TEST(JsonTest, AByteOrderMarkAndCrlfChangeNothing) {
  EXPECT_EQ(ReadJsonScenario("\xEF\xBB\xBF{\r\n\"ticks\": [{\"dt\": 2}]\r\n}\r\n").ticks(0).dt(),
            2);
  EXPECT_THAT(RefusalOf("-", "\xEF\xBB\xBF{\r\n\"ticks\": [\r\n7\r\n]}"),
              HasSubstr("-:3: ticks[0]"));
}

TEST(JsonTest, Utf16IsRefusedByName) {
  EXPECT_THAT(RefusalOf("s", std::string("{\0}\0", 4)), HasSubstr("UTF-16"));
}

TEST(JsonTest, DepthAndSizeHaveLimits) {
  EXPECT_THAT(RefusalOf("s.json", std::string(1'000'000, '[')), HasSubstr("more than 64 deep"));
  EXPECT_TRUE(ParseJsonTree("[1, 2]", "f", {.values = 3}).ok());
  EXPECT_THAT(std::string(ParseJsonTree("[1, 2, 3]", "f", {.values = 3}).status().message()),
              StartsWith("limit-exceeded"));
}

TEST(JsonTest, UsersTextStaysText) {
  EXPECT_THAT(TickMistake(R"({"\u001b[2J": 1})"), testing::Not(HasSubstr("\x1b")));
}

TEST(QuoteTest, EscapesWhatATerminalWouldActOnAndLeavesEveryScriptReadable) {
  EXPECT_EQ(Printable("Left arm é 左腕 🦴"), "Left arm é 左腕 🦴");
  EXPECT_EQ(Printable(""), R"("")");
  EXPECT_EQ(Printable("a\x1b\n"), R"("a\u001b\n")");
  EXPECT_EQ(Printable("a\xC2\x9B"), R"("a\u009b")");
  EXPECT_EQ(Printable("左\"\\\x7F\xE2\x80\xA8"), R"("左\"\\\u007f\u2028")");
}

TEST(QuoteTest, ReplacesEachByteThatIsNotUtf8) {
  // A lone tail, an overlong form, a surrogate, a point past the last, and a cut-off character.
  for (const std::string bytes :
       {"\x9B", "\xC0\x9B", "\xED\xA0\x80", "\xF4\x90\x80\x80", "\xE5\xB7"}) {
    std::string expected = "\"a";
    for (size_t i = 0; i < bytes.size(); ++i) expected += "\\ufffd";
    EXPECT_EQ(Quoted("a" + bytes), expected + "\"");
  }
}

TEST(QuoteTest, CutsBetweenCharacters) {
  EXPECT_EQ(JsonString("左腕骨", 4), "\"左腕...\"");
  EXPECT_EQ(Quoted(std::string(81, 'a')), "\"" + std::string(80, 'a') + "...\"");
}

TEST(QuoteTest, AJsonStringReadsBackAsItWas) {
  std::string text = "左\xC2\x85";
  for (int byte = 0; byte < 0x80; ++byte) text += static_cast<char>(byte);
  EXPECT_EQ(ParseJsonTree(JsonString(text), "f").value().text, text);
}

}  // namespace
}  // namespace sinew::test
