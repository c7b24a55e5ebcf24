#include "solvers/animation/read_skins.h"

#include <algorithm>

#include "absl/strings/str_cat.h"

namespace sinew {
namespace {

// Times the largest pose, this is still a float.
constexpr Range kBindRange = {-1e9, 1e9};
constexpr Columns<Vec3d> kIdentityMatrix = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, 0}}};

// From character space to each bone's, at rest. The identity where a scale of 0 leaves none.
std::vector<Columns<Vec3f>> RestInverses(const Skeleton& skeleton) {
  std::vector<Columns<Vec3d>> exact(skeleton.node_count());
  std::vector<Columns<Vec3f>> inverses(skeleton.node_count());
  for (const BoneIndex bone : skeleton.tree_order()) {
    const std::optional<BoneIndex> parent = skeleton.parent(bone);
    const Transformd& rest = skeleton.rest(bone);
    Columns<Vec3d> matrix = parent ? exact[Number(*parent)] : kIdentityMatrix;
    matrix[3] = matrix[3] - rest.translation;
    for (Vec3d& column : matrix) {
      const Vec3d turned = Rotate(Inverse(rest.rotation), column);
      column = {turned.x / rest.scale.x, turned.y / rest.scale.y, turned.z / rest.scale.z};
    }
    const bool sound =
        std::ranges::all_of(matrix, [](const Vec3d& v) { return kBindRange.Holds(v); });
    exact[Number(bone)] = sound ? matrix : kIdentityMatrix;
    std::ranges::transform(exact[Number(bone)], inverses[Number(bone)].begin(), &Vec3d::As<float>);
  }
  return inverses;
}

Columns<Vec3f> ReadBindMatrix(const v1::Skin& skin, int joint, const Path& path,
                              Problems& problems) {
  const auto number = [&](int index, const Range& range) {
    const int item = 16 * joint + index;
    return ReadFloat(skin.inverse_bind_matrices(item), range,
                     path.Item("inverse_bind_matrices", item), problems);
  };
  Columns<Vec3f> matrix;
  for (int i = 0; i < 4; ++i) {
    matrix[static_cast<size_t>(i)] = {number(4 * i, kBindRange), number(4 * i + 1, kBindRange),
                                      number(4 * i + 2, kBindRange)};
    // A matrix that was given row by row has its translation here.
    number(4 * i + 3, i == 3 ? Range{0.999, 1.001} : Range{-0.001, 0.001});
  }
  return matrix;
}

}  // namespace

std::vector<SkinJoint> ReadSkins(const v1::Rig& rig, const Path& path, Compiler& compiler) {
  Problems& problems = compiler.problems();
  const std::vector<Columns<Vec3f>> at_rest = RestInverses(compiler.skeleton());
  std::vector<SkinJoint> joints;
  for (size_t i = 0; rig.skins().empty() && i < compiler.skeleton().bone_count(); ++i) {
    joints.push_back({static_cast<BoneIndex>(i), at_rest[i]});
  }
  for (int i = 0; i < rig.skins_size(); ++i) {
    const v1::Skin& skin = rig.skins(i);
    const Path at = path.Item("skins", i);
    const auto count = static_cast<size_t>(skin.bones_size());
    const auto numbers = static_cast<size_t>(skin.inverse_bind_matrices_size());
    if (!problems.WithinLimit(joints.size() + count, compiler.limits().skin_bones, "skin_bones",
                              at))
      break;
    if (count == 0)
      problems.Error(code::kMissing, at.Field("bones"), "it has none; list its joints");
    if (numbers != 0 && numbers != 16 * count) {
      problems.Error(code::kWrongLength, at.Field("inverse_bind_matrices"),
                     absl::StrCat("it has ", numbers, " numbers; give 16 for each of ", count,
                                  " bones, or none"));
      continue;
    }
    for (int k = 0; k < skin.bones_size(); ++k) {
      const std::optional<BoneIndex> bone = compiler.Bone(skin.bones(k), at.Item("bones", k));
      if (!bone) continue;
      joints.push_back(
          {*bone, numbers == 0 ? at_rest[Number(*bone)] : ReadBindMatrix(skin, k, at, problems)});
    }
  }
  return joints;
}

}  // namespace sinew
