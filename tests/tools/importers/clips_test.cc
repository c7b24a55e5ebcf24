#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <meshoptimizer.h>

#include <cmath>
#include <numbers>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "sinew/importers/imports.h"
#include "tests/support/workspace.h"
#include "tests/tools/importers/playing.h"
#include "tests/tools/importers/reading.h"
#include "tools/importers/json/message_writer.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;
using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// A glTF with one buffer, in which accessor N has view N.
class AnimatedGltf {
 public:
  explicit AnimatedGltf(std::string members = R"("nodes": [{"name": "a"}])")
      : members_(std::move(members)) {}

  template <typename T>
  size_t Accessor(const std::vector<T>& numbers, const std::string& fields,
                  const std::string& view_fields = "") {
    const size_t size = numbers.size() * sizeof(T);
    views_.push_back(absl::StrCat(
        "{",
        absl::StrReplaceAll(view_fields.empty() ? "RANGE" : view_fields,
                            {{"RANGE", absl::StrCat(R"("buffer": 0, "byteOffset": )", bytes_.size(),
                                                    R"(, "byteLength": )", size)}}),
        "}"));
    bytes_.append(reinterpret_cast<const char*>(numbers.data()), size);
    accessors_.push_back(absl::StrCat(R"({"bufferView": )", views_.size() - 1, ", ", fields, "}"));
    return accessors_.size() - 1;
  }

  size_t Floats(const std::vector<float>& numbers, size_t width) {
    const std::string type = width == 16 ? "MAT4" : absl::StrCat("VEC", width);
    return Accessor(numbers,
                    absl::StrCat(R"("componentType": 5126, "count": )", numbers.size() / width,
                                 R"(, "type": ")", width == 1 ? "SCALAR" : type, "\""));
  }

  void Sampled(int node, const std::string& path, size_t input, size_t output,
               const std::string& interpolation = "LINEAR") {
    channels_.push_back(absl::StrCat(R"({"sampler": )", samplers_.size(),
                                     R"(, "target": {"node": )", node, R"(, "path": ")", path,
                                     "\"}}"));
    samplers_.push_back(absl::StrCat(R"({"input": )", input, R"(, "output": )", output,
                                     R"(, "interpolation": ")", interpolation, "\"}"));
  }

  AnimatedGltf& Channel(int node, const std::string& path, const std::vector<float>& times,
                        const std::vector<float>& values,
                        const std::string& interpolation = "LINEAR") {
    const size_t input = Floats(times, 1);
    Sampled(node, path, input, Floats(values, path == "rotation" ? 4 : 3), interpolation);
    return *this;
  }

  // Makes a clip of the channels since the last.
  AnimatedGltf& Clip(const std::string& name) {
    animations_.push_back(absl::StrCat(R"({"name": ")", name, R"(", "channels": [)",
                                       absl::StrJoin(channels_, ","), R"(], "samplers": [)",
                                       absl::StrJoin(samplers_, ","), "]}"));
    channels_.clear();
    samplers_.clear();
    return *this;
  }

  AnimatedGltf& Slide(const std::string& name, int node = 0) {
    return Channel(node, "translation", {0, 2}, {0, 0, 0, 4, 1, 0}).Clip(name);
  }

  std::string Text(const std::string& uri = "") const {
    return absl::StrCat(R"({"asset": {"version": "2.0"}, )", members_, R"(, "animations": [)",
                        absl::StrJoin(animations_, ","), R"(], "accessors": [)",
                        absl::StrJoin(accessors_, ","), R"(], "bufferViews": [)",
                        absl::StrJoin(views_, ","), R"(], "buffers": [{"byteLength": )",
                        bytes_.size(), R"(, "uri": ")",
                        uri.empty() ? "data:;base64," + absl::Base64Escape(bytes_) : uri, "\"}]}");
  }

 private:
  std::string members_;
  std::string bytes_;
  std::vector<std::string> views_, accessors_, channels_, samplers_, animations_;
};

ImportedRig ImportedWith(const std::string& text, const ImportOptions& options = {},
                         const std::string& name = "m.gltf") {
  return std::get<ImportedRig>(ParseDocument({name, text}, Assume::kRig, options).value());
}

std::string RefusalWith(const std::string& text, const ImportOptions& options) {
  return std::string(ParseDocument({"m", text}, Assume::kRig, options).status().message());
}

std::vector<std::string> ClipNames(const v1::Rig& rig) {
  std::vector<std::string> names;
  for (const v1::Clip& clip : rig.clips()) names.push_back(clip.name());
  return names;
}

TEST(GltfClipsTest, KeepsTheSourceKeysAndScalesOnlyLengths) {
  AnimatedGltf gltf;
  gltf.Channel(0, "translation", {0.5}, {1, 0, 0, 2, 0, 0, 3, 0, 0}, "CUBICSPLINE")
      .Channel(0, "rotation", {0, 1}, {0, 0, 0, 1, 1, 0, 0, 0}, "STEP")
      .Channel(0, "scale", {0, 3}, {2, 2, 2, 2, 2, 2})
      .Channel(0, "weights", {0, 4}, {0, 0, 0})
      .Clip("all");
  EXPECT_EQ(Bits(ImportedWith(gltf.Text(), {.scale = 10}).rig.clips(0)),
            Bits(FromJson<v1::Clip>(R"({
      "name": "all", "seconds": 4, "tracks": [{"bone": "a",
      "translation": {"times": [0.5], "values": [10,0,0, 20,0,0, 30,0,0], "interpolation": "CUBIC"},
      "rotation": {"times": [0, 1], "values": [0,0,0,1, 1,0,0,0], "interpolation": "STEP"},
      "scale": {"times": [0], "values": [2, 2, 2]}}]})")));
}

TEST(GltfClipsTest, ReadsNormalisedSparseAndPackedValues) {
  const std::vector<int16_t> turns = {0, 0, 0, 32767, -32768, 0, 0, 0};
  const std::string shorts =
      R"("componentType": 5122, "normalized": true, "count": 2, "type": "VEC4")";
  std::vector<unsigned char> packed(meshopt_encodeVertexBufferBound(2, 8));
  packed.resize(meshopt_encodeVertexBuffer(packed.data(), packed.size(), turns.data(), 2, 8));

  AnimatedGltf gltf;
  const size_t times = gltf.Floats({0, 1}, 1);
  gltf.Accessor<int16_t>({1, -32767, 0, 0, 0}, R"("count": 0)");
  const std::vector<size_t> outputs = {
      gltf.Accessor(turns, shorts),
      gltf.Accessor<int16_t>({0, 0, 0, 32767, 5, 5, 5, 5}, shorts + R"(, "sparse": {"count": 1,
          "indices": {"bufferView": 1, "componentType": 5123},
          "values": {"bufferView": 1, "byteOffset": 2}})"),
      gltf.Accessor(packed, shorts, R"("extensions": {"EXT_meshopt_compression":
          {RANGE, "mode": "ATTRIBUTES", "count": 2, "byteStride": 8}})")};
  for (const size_t output : outputs) {
    gltf.Sampled(0, "rotation", times, output);
    gltf.Clip("");
  }
  const v1::Rig rig = ImportedWith(gltf.Text()).rig;
  ASSERT_EQ(rig.clips_size(), 3);
  for (const v1::Clip& clip : rig.clips()) {
    EXPECT_THAT(clip.tracks(0).rotation().values(), ElementsAre(0, 0, 0, 1, -1, 0, 0, 0));
  }
}

TEST(GltfClipsTest, AClipWithKeysBeforeZeroIsMovedWhole) {
  AnimatedGltf gltf;
  gltf.Channel(0, "translation", {-1, 1}, {0, 0, 0, 4, 0, 0})
      .Channel(0, "scale", {0, 2}, {1, 1, 1, 2, 2, 2})
      .Clip("go");
  const ImportedRig imported = ImportedWith(gltf.Text());
  const v1::Clip& clip = imported.rig.clips(0);
  EXPECT_EQ(clip.seconds(), 3);
  EXPECT_THAT(clip.tracks(0).translation().times(), ElementsAre(0, 2));
  EXPECT_THAT(clip.tracks(0).scale().times(), ElementsAre(1, 3));
  EXPECT_THAT(imported.warnings.at(0).message(), HasSubstr("first key is at -1 s"));
}

TEST(GltfClipsTest, APointerPlaysAsAPlainChannelDoes) {
  AnimatedGltf gltf(R"("nodes": [{"name": "a"}, {"name": "prop"}], "skins": [{"joints": [0]}])");
  const std::string plain = gltf.Slide("go", 1).Text();
  const auto with_target = [&](const std::string& target) {
    return absl::StrReplaceAll(plain, {{R"("node": 1, "path": "translation")", target}});
  };
  const auto pointing_at = [&](const std::string& pointer) {
    return with_target(
        R"("path": "pointer", "extensions": {"KHR_animation_pointer": {"pointer": ")" + pointer +
        "\"}}");
  };
  EXPECT_EQ(Bits(ImportedWith(pointing_at("/nodes/1/translation")).rig),
            Bits(ImportedWith(plain).rig));
  EXPECT_THAT(RefusalWith(pointing_at("/nodes/2/translation"), {}), HasSubstr("out-of-range"));

  const ImportedRig glow = ImportedWith(pointing_at("/materials/0/emissiveFactor"));
  EXPECT_EQ(glow.rig.clips(0).seconds(), 2);
  EXPECT_THAT(glow.notes, testing::Contains(HasSubstr("other properties are left out")));
  EXPECT_EQ(ImportedWith(with_target(R"("path": "colour")")).warnings.at(0).code(), "left-out");
}

TEST(GltfClipsTest, AnyIndexOrCountMayBeWrittenAsADecimal) {
  AnimatedGltf gltf(
      R"("nodes": [{"name": "a", "children": [1]}, {"name": "b"}], "skins": [{"joints": [1]}],
      "extensions": {"VRMC_vrm": {"humanoid": {"humanBones": {"hips": {"node": 1}}}}})");
  const std::string plain = gltf.Slide("go", 1).Text();
  std::string decimal;
  for (const char c : plain) {
    const bool ends_number = absl::StrContains(",]}", c) && absl::ascii_isdigit(decimal.back());
    if (ends_number && !decimal.ends_with("base64")) decimal += ".0";
    decimal += c;
  }
  const v1::Rig rig = ImportedWith(decimal).rig;
  EXPECT_EQ(Bits(rig), Bits(ImportedWith(plain).rig));
  EXPECT_EQ(rig.roles().at("hips"), "b");
}

TEST(GltfClipsTest, NamesAreUniqueWhicheverClipsAreChosen) {
  const std::string text = AnimatedGltf().Slide("").Slide("go").Slide("go").Slide("go_2").Text();
  const ImportedRig all = ImportedWith(text);
  EXPECT_THAT(ClipNames(all.rig), ElementsAre("animation_0", "go", "go_2_", "go_2"));
  ASSERT_EQ(all.warnings.size(), 1U);
  EXPECT_EQ(all.warnings[0].code(), "renamed");
  EXPECT_THAT(ClipNames(ImportedWith(text, {.clips = {{"go_2_"}}}).rig), ElementsAre("go_2_"));
  EXPECT_THAT(ImportedWith(text, {.clips = std::vector<std::string>()}).rig.clips(), IsEmpty());
  EXPECT_THAT(RefusalWith(text, {.clips = {{"animation0"}}}),
              HasSubstr(R"(unknown-clip: m: no clip "animation0"; did you mean "animation_0"?)"));
}

TEST(GltfClipsTest, AnAnimatedNodeIsABoneEvenIfItsClipIsNotChosen) {
  AnimatedGltf gltf(
      R"("nodes": [{"name": "a"}, {"name": "prop"}, {}], "skins": [{"joints": [0]}])");
  const v1::Rig rig =
      ImportedWith(gltf.Slide("go", 1).Text(), {.clips = std::vector<std::string>()}).rig;
  ASSERT_EQ(rig.bones_size(), 2);
  EXPECT_EQ(rig.bones(1).name(), "prop");
}

TEST(GltfClipsTest, SkinsKeepTheMeshsOrderAndScaleWithIt) {
  AnimatedGltf gltf(R"("nodes": [{"name": "a"}, {"name": "b"}],
      "skins": [{"name": "s", "joints": [1], "inverseBindMatrices": 0}, {"joints": [1, 0]}])");
  gltf.Floats({2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 1, 2, 3, 1}, 16);
  const v1::Rig rig = ImportedWith(gltf.Text(), {.scale = 10}).rig;
  EXPECT_EQ(Bits(rig.skins(0)),
            Bits(FromJson<v1::Skin>(R"({"name": "s", "bones": ["b"], "file_skins": [0],
      "inverse_bind_matrices": [2,0,0,0, 0,2,0,0, 0,0,2,0, 10,20,30,1]})")));
  EXPECT_THAT(rig.skins(1).bones(), ElementsAre("b", "a"));
  ASSERT_EQ(rig.skins(1).inverse_bind_matrices_size(), 32);
  EXPECT_TRUE(Eigen::Matrix4f(&rig.skins(1).inverse_bind_matrices()[16]).isIdentity());
  EXPECT_THAT(RefusalWith(absl::StrReplaceAll(gltf.Text(), {{"[1],", "[1, 0],"}}), {}),
              HasSubstr("it has 1 matrices for the 2 joints of skins[0]"));
}

TEST(GltfClipsTest, EqualSkinsBecomeOne) {
  AnimatedGltf gltf(R"("nodes": [{"name": "a"}, {"name": "b"}], "skins": [
      {"joints": [0], "inverseBindMatrices": 0}, {"joints": [1], "inverseBindMatrices": 0},
      {"joints": []}, {"name": "hair", "joints": [0], "inverseBindMatrices": 1},
      {"joints": [0], "inverseBindMatrices": 2}])");
  for (const float y : {2.0F, 2.000001F, 2.001F}) {
    gltf.Floats({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, y, 0, 1}, 16);
  }
  const v1::Rig rig = ImportedWith(gltf.Text()).rig;
  ASSERT_EQ(rig.skins_size(), 3);
  EXPECT_THAT(rig.skins(0).file_skins(), ElementsAre(0, 3));
  EXPECT_THAT(rig.skins(1).file_skins(), ElementsAre(1));
  EXPECT_THAT(rig.skins(2).file_skins(), ElementsAre(4));
}

TEST(GltfClipsTest, TracksOfNoiseAreDroppedWhateverTheUnit) {
  // The third has centimetres below a node that makes metres of them, far from the origin.
  for (const auto& [unit, top] : std::vector<std::pair<float, std::string>>{
           {1, ""},
           {1000, ""},
           {100, R"("scale": [0.01, 0.01, 0.01], "translation": [9, 0, 0],)"}}) {
    AnimatedGltf gltf(absl::StrCat(R"("nodes": [{"name": "a", )", top, R"("children": [1]},
        {"name": "b", "translation": [0, )",
                                   unit, R"(, 0], "scale": [2, 2, 2]}])"));
    const auto add = [&](const char* name, float by) {
      gltf.Channel(1, "translation", {0, 3}, {0, unit, 0, by * unit, unit, 0})
          .Channel(1, "scale", {0, 1}, {2, 2, 2, 2, 2 + 2 * by, 2})
          .Clip(name);
    };
    add("noise", 4e-6F);
    add("slight", 1e-4F);
    gltf.Channel(1, "translation", {0, 1},
                 {0, 0, 0, 0, unit, 0, unit, 0, 0, 0, 0, 0, 0, unit, 0, 0, 0, 0}, "CUBICSPLINE")
        .Clip("swings");
    const v1::Rig rig = ImportedWith(gltf.Text()).rig;
    EXPECT_THAT(rig.clips(0).tracks(), IsEmpty()) << unit;
    EXPECT_EQ(rig.clips(0).seconds(), 3);
    ASSERT_EQ(rig.clips(1).tracks_size(), 1);
    EXPECT_TRUE(rig.clips(1).tracks(0).has_translation() && rig.clips(1).tracks(0).has_scale());
    EXPECT_EQ(rig.clips(2).tracks_size(), 1);
  }
  const std::string written = R"({"bones": [{"name": "a"}], "clips": [{"name": "c", "tracks": [
      {"bone": "a", "scale": {"times": [0], "values": [1, 1, 1]}}]}]})";
  EXPECT_EQ(Bits(ImportedWith(written, {}, "r.json").rig), Bits(FromJson<v1::Rig>(written)));
}

TEST(GltfClipsTest, AnAbsentBufferCostsOnlyTheClipsUnlessTheyAreAskedFor) {
  const std::string text = AnimatedGltf().Slide("go").Text("absent.bin");
  const ImportedRig imported = ImportedWith(text);
  EXPECT_THAT(imported.rig.clips(), IsEmpty());
  ASSERT_EQ(imported.warnings.size(), 1U);
  EXPECT_THAT(imported.warnings[0].message(), HasSubstr("clips are left out: there is no file"));
  EXPECT_THAT(RefusalWith(text, {.clips = {{"go"}}}), HasSubstr("file-access"));
}

TEST(GltfClipsTest, ABrokenClipIsRefusedByCauseUnlessItIsLeftOut) {
  const auto turning = [](const std::vector<float>& times, const std::vector<float>& values,
                          const char* interpolation = "LINEAR") {
    return AnimatedGltf().Channel(0, "rotation", times, values, interpolation).Clip("").Text();
  };
  const auto edited = [](const char* from, const char* to) {
    return absl::StrReplaceAll(AnimatedGltf().Slide("").Text(), {{from, to}});
  };
  const std::vector<std::pair<std::string, std::string>> cases = {
      {turning({1, 0}, {0, 0, 0, 1, 0, 0, 0, 1}), "keys-out-of-order: m:1: accessors[0]: key 1"},
      {turning({2e6}, {0, 0, 0, 1}), "over 1e6 from 0"},
      {turning({NAN}, {0, 0, 0, 1}), "not-finite: m:1: accessors[0]"},
      {turning({0}, {0, 0, 0, INFINITY}), "not-finite: m:1: accessors[1]"},
      {turning({0}, {0, 0, 0, 0}), "rotation 0 is all zeros"},
      {turning({}, {}), "it has no keys"},
      {turning({0}, {0, 0, 0, 1}, "CUBICSPLINE"), "1 values for 1 keys, which need 3 each"},
      {turning({0}, {0, 0, 0, 1}, "CATMULLROMSPLINE"), "animations[0].samplers[0]"},
      {edited(R"("node": 0)", R"("node": 7)"), "animations[0].channels[0].target.node: 7 is not"},
      {edited(R"("sampler": 0)", R"("sampler": 1)"), "its sampler, 1, is not"},
      {edited(R"("output": 1)", R"("output": 9)"), "its output, 9, is not"},
      {edited("VEC3", "VEC2"), "its type must be VEC3"},
      {edited(R"("count": 2)", R"("count": 4000000000)"), "the limit clip_keys"},
  };
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT(RefusalWith(text, {}), HasSubstr(cause));
    EXPECT_EQ(RefusalWith(text, {.clips = std::vector<std::string>()}), "");
  }
}

// A root that goes where `place` says, at 20 frames a second, and a joint that turns.
template <typename Place>
std::string TravellingBvh(int frames, const Place& place) {
  std::string text = absl::StrCat(
      "HIERARCHY\nROOT base\n{\nOFFSET 0 0 0\nCHANNELS 3 Xposition Yposition Zposition\n"
      "JOINT arm\n{\nOFFSET 0 1 0\nCHANNELS 1 Zrotation\nEnd Site\n{\nOFFSET 0 1 0\n}\n}\n}\n"
      "MOTION\nFrames: ",
      frames, "\nFrame Time: 0.05\n");
  for (int i = 0; i < frames; ++i) {
    const Vector3d at = place(i * 0.05);
    absl::StrAppend(&text, at.x(), " ", at.y(), " ", at.z(), " ", 9 * i, "\n");
  }
  return text;
}

Vector3d BobAndSway(double time) {
  const double angle = 2 * std::numbers::pi * time;
  return {0.05 * std::sin(angle), 1 + 0.1 * std::cos(2 * angle), 0};
}

TEST(BvhClipsTest, TheMotionIsAClipNamedForItsFile) {
  const std::string text = TravellingBvh(21, BobAndSway);
  const v1::Rig rig = ImportedWith(text, {.scale = 2}, "takes/sway.bvh").rig;
  EXPECT_EQ(ClipCalled(rig, "sway").seconds(), 1);
  EXPECT_LT((Played(rig, "sway", 0.5).Position("arm_end") - 2 * Vector3d(-1, 2.1, 0)).norm(), 1e-5);
  EXPECT_EQ(RefusalWith(text, {.max_keys = 42}), "");
  EXPECT_THAT(RefusalWith(text, {.max_keys = 41}), HasSubstr("the limit clip_keys, of 41"));
}

TEST(InPlaceTest, ASteadyWalkKeepsJustItsBobAndSway) {
  const auto walk = [](double time) -> Vector3d {
    return BobAndSway(time) + Vector3d(7, 0, 3 * time - 9);
  };
  const v1::Rig rig = ImportedWith(TravellingBvh(41, walk), {.in_place = true}, "w.bvh").rig;
  for (int frame = 0; frame <= 40; ++frame) {
    const double time = frame * 0.05;
    EXPECT_LT((Played(rig, "w", time).Position("base") - BobAndSway(time)).norm(), 1e-4) << time;
  }
}

TEST(InPlaceTest, AWalkRoundABendStaysOverTheOrigin) {
  const auto walk = [](double time) -> Vector3d {
    return BobAndSway(time) + 5 * Vector3d(std::cos(time / 5), 0, std::sin(time / 5));
  };
  const v1::Rig rig = ImportedWith(TravellingBvh(321, walk), {.in_place = true}, "w.bvh").rig;
  for (int frame = 0; frame <= 320; frame += 3) {
    const double time = frame * 0.05;
    const double error = (Played(rig, "w", time).Position("base") - BobAndSway(time)).norm();
    EXPECT_LT(error, time > 1 && time < 15 ? 0.02 : 0.3) << time;
  }
}

TEST(InPlaceTest, GoesByTheCharactersUpAndMendsSlopes) {
  // Under this parent, the bone's Z is up.
  AnimatedGltf gltf(
      R"("nodes": [{"rotation": [-0.70710678, 0, 0, 0.70710678], "children": [1]}, {}])");
  gltf.Channel(1, "translation", {0, 2}, {0, 3, 1, 0, 0, 5, 0, 3, 1, 0, 3, 1, 0, 6, 7, 0, 3, 1},
               "CUBICSPLINE");
  const v1::Rig rig = ImportedWith(gltf.Clip("").Text(), {.in_place = true}).rig;
  EXPECT_THAT(
      rig.clips(0).tracks(0).translation().values(),
      testing::Pointwise(testing::FloatNear(1e-5F),
                         std::vector<float>{0, 0, 1, 0, 0, 5, 0, 0, 1, 0, 0, 1, 0, 0, 7, 0, 0, 1}));
}

// The left foot hangs from the hips, and the leg moves without it.
std::string LooseFootedDance(const std::string& name) {
  const std::string seed = Contents(InCheckout("tests/fuzz/seeds/importers/loose_foot.gltf"));
  const size_t nodes = seed.find(R"("nodes")");
  return AnimatedGltf(seed.substr(nodes, seed.rfind('}') - nodes))
      .Channel(7, "rotation", {0, 1}, {0, 0, 0, 1, -0.6F, 0, 0, 0.8F})
      .Channel(8, "rotation", {0, 0.45F}, {0, 0, 0, 1, 0.6F, 0, 0, 0.8F}, "STEP")
      .Channel(9, "translation", {0.2F, 0.9F}, {0.17F, -0.9F, 0, 0.2F, -0.6F, 0.4F})
      .Clip(name)
      .Text();
}

void ExpectFootAsInFile(const v1::Rig& rig, const std::string& clip) {
  const v1::Rig as_in_file = ImportedWith(LooseFootedDance(clip), {.find_roles = false}).rig;
  ASSERT_EQ(std::ranges::find(rig.bones(), "LeftFoot", &v1::Bone::name)->parent(), "LeftLeg");
  for (int step = 0; step <= 47; ++step) {
    const Eigen::Affine3d error =
        Played(as_in_file, clip, step / 47.0).World("LeftFoot").inverse() *
        Played(rig, clip, step / 47.0).World("LeftFoot");
    EXPECT_LT(error.translation().norm(), 3e-4) << step;
    EXPECT_LT(Eigen::AngleAxisd(error.linear()).angle(), 5e-4) << step;
  }
}

TEST(ReparentTest, AFootMovesAsItDidBeforeItWasHungFromItsShin) {
  const ImportedRig imported = ImportedWith(LooseFootedDance("dance"));
  ASSERT_EQ(imported.warnings.at(0).code(), "reparented");
  ExpectFootAsInFile(imported.rig, "dance");
}

TEST(ReparentTest, SoDoesOneInAClipFromAFurtherFile) {
  const Workspace folder;
  const ImportedRig imported =
      ImportedWith(LooseFootedDance("dance"),
                   {.clip_files = {folder.Write("more.gltf", LooseFootedDance("jig"))}});
  ExpectFootAsInFile(imported.rig, "jig");
}

TEST(ClipFilesTest, TheCommandAddsChoosesAndLists) {
  const Workspace folder;
  folder.Write("hero.gltf", AnimatedGltf().Slide("take").Slide("rest").Text());
  folder.Write("run.gltf", AnimatedGltf(R"("nodes": [{"name": "a"}, {"name": "tail"}])")
                               .Channel(1, "scale", {0}, {1, 1, 1})
                               .Slide("take")
                               .Text());
  const ProcessResult result = folder.Sinew(
      {"import", "--clips", "run,take", "hero.gltf", "run.gltf", "--scale", "2", "-o", "r.json"});
  EXPECT_THAT(result.err,
              AllOf(HasSubstr("2.000  run"), HasSubstr(R"(this one is "run")"),
                    HasSubstr(R"(lacks 1 of the bones that it moves, such as "tail")")));
  const std::string json = Contents(folder.PathOf("r.json"));
  const auto rig = FromJson<v1::Rig>(json);
  EXPECT_THAT(ClipNames(rig), ElementsAre("take", "run"));
  EXPECT_EQ(Played(rig, "run", 2).Position("a"), Vector3d(8, 2, 0));
  EXPECT_THAT(json, HasSubstr("\"values\": [0, 0, 0, 8, 2, 0]\n"));
  EXPECT_THAT(folder.Sinew({"bones", "r.json"}).out,
              testing::EndsWith("  seconds  clip\n    2.000  take\n    2.000  run\n"));
  EXPECT_THAT(FromJson<v1::Rig>(folder.Sinew({"import", "r.json", "--no-clips"}).out).clips(),
              IsEmpty());
}

TEST(ClipFilesTest, AFileThatAddsNothingIsRefused) {
  const Workspace folder;
  const auto adding = [&](const std::string& text) {
    return RefusalWith(AnimatedGltf().Text(), {.clip_files = {folder.Write("more.gltf", text)}});
  };
  EXPECT_THAT(adding(AnimatedGltf().Text()), HasSubstr("more.gltf: it has no clips"));
  EXPECT_THAT(adding(AnimatedGltf(R"("nodes": [{"name": "A"}])").Slide("go").Text()),
              AllOf(HasSubstr("unknown-bone"), HasSubstr(R"(did you mean "a"?)")));
}

TEST(ClipFilesTest, AScenarioAddsCurvesAndStatesToWhatItImports) {
  const Workspace folder;
  folder.Write("sub/hero.gltf", AnimatedGltf().Slide("walk").Slide("rest").Text());
  folder.Write("sub/more.gltf", AnimatedGltf().Slide("run").Text());
  const ResolvedScenario resolved = ReadScenario(folder.Write("sub/s.json", R"({
      "imports": [{"rig": "r", "path": "hero.gltf", "clip_paths": ["more.gltf"],
                   "clips": ["walk", "run"], "in_place": true},
                  {"rig": "bare", "path": "hero.gltf", "no_clips": true}],
      "scene": {"rigs": {"r": {"animator": {"states": [{"clip": "run"}]}, "clips": [
        {"name": "run", "curves": [{"name": "planted", "keys": {"times": [0], "values": [1]}}]},
        {"name": "wolk"}]}}}})"))
                                        .value();
  const v1::Rig& rig = resolved.scenario.scene().rigs().at("r");
  EXPECT_THAT(ClipNames(rig), ElementsAre("walk", "run", "wolk"));
  EXPECT_EQ(ClipCalled(rig, "run").curves(0).name(), "planted");
  EXPECT_EQ(Played(rig, "run", 2).Position("a"), Vector3d(0, 1, 0));
  EXPECT_EQ(rig.animator().states_size(), 1);
  ASSERT_EQ(resolved.warnings.size(), 1U);
  EXPECT_THAT(resolved.warnings[0].message(), HasSubstr(R"(did you mean "walk"?)"));
  EXPECT_THAT(resolved.scenario.scene().rigs().at("bare").clips(), IsEmpty());
}

TEST(ClipJsonTest, ListedFloatsAreShortAndOtherNumbersAreUntouched) {
  const auto rig = FromJson<v1::Rig>(R"({"clips": [{"name": "a [", "curves": [{"keys":
      {"times": [0.1234567, 1e-30], "values": [-1, "NaN", 16777216]}}]}], "tags": ["1", "2"],
      "parameters": [{"initial": 0.123456702}], "roles": {"values": "{"}})");
  const std::string json = ToJson(rig, JsonLayout::kIndented).value();
  EXPECT_THAT(json, AllOf(HasSubstr("\"times\": [0.1234567, 1e-30],\n"), HasSubstr("0.123456702"),
                          HasSubstr(", \"NaN\", 16777216]\n")));
  EXPECT_EQ(Bits(ReadAs<ImportedRig>("r.json", json).rig), Bits(rig));
}

}  // namespace
}  // namespace sinew::test
