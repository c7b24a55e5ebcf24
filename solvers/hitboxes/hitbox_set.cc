#include "solvers/hitboxes/hitbox_set.h"

#include <algorithm>
#include <utility>

#include "solvers/hitboxes/hitbox_fit.h"

namespace sinew {
namespace {

constexpr Range kHitboxSizeRange = {1e-9, 1e9};

HitboxShape ReadBox(const v1::Hitbox::Box& box, const Path& path, Problems& problems) {
  const Vec3d centre = ReadVector(box.centre(), kPositionRange, path.Field("centre"), problems);
  const Quatd turn = ReadRotation(box.rotation(), path.Field("rotation"), problems).As<double>();
  const Vec3d half =
      ReadVector(box.half_size(), kHitboxSizeRange, path.Field("half_size"), problems);
  return {.kind = HitboxKind::kBox,
          .centre = centre.As<float>(),
          .half_axes = {Rotate(turn, {half.x, 0, 0}).As<float>(),
                        Rotate(turn, {0, half.y, 0}).As<float>(),
                        Rotate(turn, {0, 0, half.z}).As<float>()}};
}

HitboxShape ReadHitboxShape(const v1::Hitbox& hitbox, const Path& path, Problems& problems) {
  if (hitbox.has_box()) return ReadBox(hitbox.box(), path.Field("box"), problems);
  const Path at = path.Field(hitbox.has_capsule() ? "capsule" : "sphere");
  const auto point = [&](const v1::Vec3& v, std::string_view field) {
    return ReadVector(v, kPositionRange, at.Field(field), problems).As<float>();
  };
  const auto radius = [&](double given) {
    return ReadFloat(given, kHitboxSizeRange, at.Field("radius"), problems);
  };
  if (hitbox.has_capsule()) {
    const v1::Hitbox::Capsule& capsule = hitbox.capsule();
    return {HitboxKind::kCapsule, point(capsule.start(), "start"), point(capsule.end(), "end"),
            radius(capsule.radius())};
  }
  if (hitbox.has_sphere()) {
    const v1::Hitbox::Sphere& sphere = hitbox.sphere();
    return {HitboxKind::kSphere, point(sphere.centre(), "centre"), {}, radius(sphere.radius())};
  }
  problems.Error(code::kMissing, path, "it has no shape; give a `capsule`, a `sphere` or a `box`");
  return {};
}

bool WithinHitboxLimit(size_t count, const Path& path, const Compiler& compiler) {
  return compiler.problems().WithinLimit(count, compiler.limits().hitboxes, "hitboxes", path);
}

// `list` is the field of that name in the message at `path`.
std::vector<BoneHitbox> ReadHitboxList(const google::protobuf::RepeatedPtrField<v1::Hitbox>& list,
                                       const Path& path, std::string_view field,
                                       Compiler& compiler) {
  if (!WithinHitboxLimit(static_cast<size_t>(list.size()), path.Field(field), compiler)) return {};
  Problems& problems = compiler.problems();
  NameTable names("hitbox", code::kUnknownBone);
  std::vector<BoneHitbox> hitboxes;
  for (int i = 0; i < list.size(); ++i) {
    const v1::Hitbox& given = list[i];
    const Path at = path.Item(field, i);
    BoneHitbox& hitbox = hitboxes.emplace_back();
    hitbox.name = given.name().empty() ? given.bone() : given.name();
    names.Declare(hitbox.name, compiler.limits(), at.Field("name"), problems);
    if (!given.bone().empty()) hitbox.bone = compiler.BoneOrSocket(given.bone(), at.Field("bone"));
    hitbox.shape = ReadHitboxShape(given, at, problems);
  }
  return hitboxes;
}

std::vector<BoneHitbox> ReadHitboxes(const v1::Rig& rig, const Path& rig_path, Compiler& compiler) {
  const v1::Hitboxes& message = rig.hitboxes();
  const Path path = rig_path.Field("hitboxes");
  std::vector<BoneHitbox> hitboxes;
  if (message.has_humanoid()) {
    const size_t errors = compiler.problems().error_count();
    std::vector<BoneHitbox> of_mesh =
        ReadHitboxList(rig.mesh_hitboxes(), rig_path, "mesh_hitboxes", compiler);
    if (compiler.problems().error_count() > errors) return {};
    hitboxes =
        FitHitboxes(message.humanoid(), std::move(of_mesh), path.Field("humanoid"), compiler);
  }
  ReplaceOrAppend(ReadHitboxList(message.shapes(), path, "shapes", compiler), hitboxes);
  if (!WithinHitboxLimit(hitboxes.size(), path.Field("shapes"), compiler)) return {};
  return hitboxes;
}

// Adds the steps down to the last bone of `path` that `plan` lacks, and returns that bone's frame.
uint32_t PlanFrame(BoneSpan path, std::vector<uint32_t>& frame_of_bone, HitboxPlan& plan) {
  uint32_t frame = 0;
  for (const BoneIndex bone : path) {
    uint32_t& own = frame_of_bone[Number(bone)];
    if (own == 0) {
      plan.steps.push_back({bone, frame});
      own = static_cast<uint32_t>(plan.steps.size());
    }
    frame = own;
  }
  return frame;
}

struct PlacingMemory {
  std::vector<FrameRows> frames;
  PlacedRows rows;
  std::vector<float> one_lane;
};

PlacingMemory& ThreadPlacingMemory() {
  thread_local PlacingMemory memory;
  return memory;
}

template <typename T>
void GrowTo(std::vector<T>& vector, size_t size) {
  if (vector.size() < size) vector.resize(size);
}

}  // namespace

std::unique_ptr<const HitboxSet> CompileHitboxes(const v1::Rig& rig, const Path& path,
                                                 Compiler& compiler) {
  const std::vector<BoneHitbox> read = ReadHitboxes(rig, path, compiler);
  if (read.empty()) return nullptr;

  Schema& schema = compiler.schema();
  auto set = std::make_unique<HitboxSet>();
  HitboxList list;
  std::vector<uint32_t> frame_of_bone(schema.skeleton.node_count());
  for (const auto& [name, bone, shape] : read) {
    list.Add({name, bone ? schema.point_names[Number(*bone)] : "", shape.kind});
    const uint32_t frame = bone ? PlanFrame(compiler.Read(*bone), frame_of_bone, set->plan) : 0;
    set->plan.attachments.push_back({shape, frame});
  }
  set->list = std::make_shared<const HitboxList>(std::move(list));
  set->same_place = schema.layout.Add("hitboxes.same_place", ColumnKind::kState, uint32_t{0});
  set->same_rig = schema.layout.Add("hitboxes.same_rig", ColumnKind::kDerived, uint32_t{0});
  return set;
}

PlacedHitboxes::PlacedHitboxes(const HitboxSet& set, const PoseView& pose, const RootView& root)
    : list_(*set.list), root_(root), rows_(ThreadPlacingMemory().rows) {
  std::vector<FrameRows>& frames = ThreadPlacingMemory().frames;
  GrowTo(frames, set.plan.steps.size() + 1);
  GrowTo(rows_.numbers, list_.number_count());
  GrowTo(ThreadPlacingMemory().one_lane, list_.number_count());
  PlaceHitboxes(set.plan, pose, root, frames, rows_);
}

void PlacedHitboxes::CopyNumbers(const std::array<float*, kLanes>& out) const {
  float* unread = ThreadPlacingMemory().one_lane.data();
  std::array<char*, kLanes> rows;
  std::ranges::transform(out, rows.begin(), [&](float* numbers) {
    return reinterpret_cast<char*>(numbers == nullptr ? unread : numbers);
  });
  ScatterNumbers(std::span(rows_.numbers).first(list_.number_count()), rows.data());
}

void PlacedHitboxes::Describe(size_t lane,
                              google::protobuf::RepeatedPtrField<v1::Hitbox>& out) const {
  if (!rows_.valid.Has(lane)) return out.Clear();
  std::vector<float>& numbers = ThreadPlacingMemory().one_lane;
  for (size_t i = 0; i < list_.number_count(); ++i) numbers[i] = rows_.numbers[i].Get(lane);
  BlendedHitboxes{&list_, numbers.data(), numbers.data(), 0, root_.position.Get(lane)}.Describe(
      out);
}

}  // namespace sinew
