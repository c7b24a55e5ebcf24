#include "solvers/scene/saving/snapshot.h"

#include <algorithm>
#include <cmath>

#include "solvers/scene/input/entities.h"

namespace sinew {
namespace {

using SavedAnchor = v1::SavedScene::Anchor;
using SavedAnchors = google::protobuf::RepeatedPtrField<SavedAnchor>;

// A socket's place is a product of a root's, an entity's and a pose's numbers.
constexpr Range kFollowedRange = {-1e50, 1e50};

template <typename Value>
using NumbersOf = std::array<double, sizeof(Value) / sizeof(double)>;

template <typename Value>
SavedAnchor& AddAnchor(const Value& value, SavedAnchors& anchors) {
  SavedAnchor& anchor = *anchors.Add();
  for (const double number : std::bit_cast<NumbersOf<Value>>(value)) anchor.add_numbers(number);
  return anchor;
}

void SortAnchors(SavedAnchors& anchors) {
  std::sort(anchors.pointer_begin(), anchors.pointer_end(), [](const auto* a, const auto* b) {
    return std::forward_as_tuple(a->name(), a->session(), a->name_hash()) <
           std::forward_as_tuple(b->name(), b->session(), b->name_hash());
  });
}

void SaveAnchors(const Anchors& anchors, v1::SavedScene& saved) {
  for (const auto& [key, world] : anchors.entities()) {
    AddAnchor(world, *saved.mutable_entities()).set_name(*anchors.FindEntityName(key));
  }
  for (const auto& [hash, direction] : anchors.vectors()) {
    AddAnchor(direction, *saved.mutable_vectors()).set_name_hash(hash);
  }
  for (const auto& [key, world] : anchors.session_points()) {
    SavedAnchor& point = AddAnchor(world, *saved.mutable_followed_points());
    point.set_name_hash(key.name);
    point.set_session(key.session);
  }
  SortAnchors(*saved.mutable_entities());
  SortAnchors(*saved.mutable_vectors());
  SortAnchors(*saved.mutable_followed_points());
}

void SaveSession(const Session& session, v1::SavedScene::Session& saved) {
  saved.set_id(session.id);
  saved.set_rig(session.group->name());
  if (!session.group->IsScenePlan(*session.output))
    *saved.mutable_output() = session.output->request;
  session.group->codec().Write(session.lane(), Extent::kEverything, *saved.mutable_values());
  saved.set_failed(session.batch->invalid.Has(session.index));
}

bool IsTransform(const Transformd& t, const Range& positions, const Range& scales, double slack) {
  const auto& [x, y, z, w] = t.rotation;
  return positions.Holds(t.translation) && scales.Holds(t.scale) &&
         std::abs(x * x + y * y + z * z + w * w - 1) < slack;
}

// It stops at the first error.
class SceneLoader {
 public:
  SceneLoader(const Limits& limits, const SceneContents& contents, Problems& problems)
      : limits_(limits), contents_(contents), problems_(problems) {}

  void Load(const v1::SavedScene& saved) {
    problems_.WithinLimit(saved.vectors().size(), limits_.vectors, "vectors", path_);
    LoadEach(saved.ground(), "ground", &SceneLoader::LoadGround);
    LoadEach(saved.entities(), "entities", &SceneLoader::LoadEntity);
    LoadEach(saved.vectors(), "vectors", &SceneLoader::LoadVector);
    LoadEach(saved.followed_points(), "followed_points", &SceneLoader::LoadPoint);
    LoadEach(saved.sessions(), "sessions", &SceneLoader::LoadSession);
    if (!failed()) LoadFrame(saved.last_frame());
    contents_.population.UpdateRoster();
  }

 private:
  bool failed() const { return problems_.error_count() > errors_before_; }

  void ReportDamage(const Path& path, const std::string& cause) {
    problems_.Error(code::kSnapshotDamaged, path, cause + "; take the snapshot again");
  }

  template <typename Messages, typename Method>
  void LoadEach(const Messages& messages, std::string_view field, Method load) {
    for (int i = 0; i < messages.size() && !failed(); ++i) {
      (this->*load)(messages[i], path_.Item(field, i));
    }
  }

  // Nothing, after an error, unless `is_sound(value)`.
  template <typename Value, typename Test>
  std::optional<Value> ReadAnchor(const SavedAnchor& anchor, const Path& path, Test is_sound) {
    NumbersOf<Value> numbers{};
    if (std::cmp_equal(anchor.numbers_size(), numbers.size())) {
      std::ranges::copy(anchor.numbers(), numbers.begin());
      if (const auto value = std::bit_cast<Value>(numbers); is_sound(value)) return value;
    }
    ReportDamage(path, "no scene can have these numbers");
    return std::nullopt;
  }

  void LoadGround(const v1::Ground& piece, const Path& path) {
    contents_.ground.Set(piece, path, problems_);
  }

  void LoadEntity(const SavedAnchor& entity, const Path& path) {
    const auto world = ReadAnchor<Transformd>(entity, path, [](const Transformd& t) {
      return IsTransform(t, kPositionRange, kScaleRange, 1e-5);
    });
    if (world) SetEntity(entity.name(), *world, limits_, path, problems_, contents_.anchors);
  }

  void LoadVector(const SavedAnchor& vector, const Path& path) {
    const auto direction = ReadAnchor<Vec3d>(
        vector, path, [](const Vec3d& v) { return std::abs(Dot(v, v) - 1) < 1e-9; });
    if (direction) contents_.anchors.SetVector(vector.name_hash(), *direction);
  }

  void LoadPoint(const SavedAnchor& point, const Path& path) {
    const auto world = ReadAnchor<Transformd>(point, path, [](const Transformd& t) {
      return IsTransform(t, kFollowedRange, kFollowedRange, 0.5);  // Each bone adds its error.
    });
    if (world) contents_.anchors.SetSessionPoint({point.name_hash(), point.session()}, *world);
    contents_.population.may_have_followers = true;
  }

  void LoadSession(const v1::SavedScene::Session& saved, const Path& path) {
    Population& population = contents_.population;
    if (saved.has_output()) CheckOutput(saved.output(), limits_, path.Field("output"), problems_);
    Group* group = population.FindGroup(saved.rig(), path.Field("rig"));
    if (group != nullptr) population.Spawn(saved.id(), *group, path.Field("id"));
    if (group == nullptr || failed()) return;

    Session& session = *population.FindSession(saved.id(), path);
    if (saved.has_output()) population.SetOutput(session, saved.output());
    if (saved.failed()) session.batch->invalid |= LaneMask::Only(session.index);
    const Layout& layout = group->rig().schema.layout;
    if (staged_for_ != group) staged_ = layout.initial();
    staged_for_ = group;
    const Lane staged = {staged_.data(), 0};
    layout.Reset(staged);
    const auto fault = group->codec().Read(saved.values(), limits_, staged);
    if (!fault) {
      group->codec().Copy(staged, session, Extent::kEverything);
      population.ReviewEverything(session);
    } else if (fault->foreign) {
      problems_.Error(code::kSnapshotTooNew, path,
                      fault->cause + "; restore it with the build of Sinew that took it");
    } else {
      ReportDamage(path, fault->cause);
    }
  }

  void LoadFrame(const v1::Frame& frame) {
    contents_.last_frame = frame;
    contents_.frame_is_restored = true;
    if (frame.number() > INT64_MAX || !AllNumbersAreFinite(contents_.last_frame)) {
      ReportDamage(path_.Field("last_frame"), "no tick can have given it");
    }
  }

  const Limits& limits_;
  const SceneContents& contents_;
  Problems& problems_;
  const uint64_t errors_before_ = problems_.error_count();
  const Path top_;
  const Path path_ = top_.Field("snapshot");
  std::vector<CacheLine> staged_;  // A wide batch, whose first lane each session is read into.
  const Group* staged_for_ = nullptr;
};

}  // namespace

bool AllNumbersAreFinite(const google::protobuf::Message& message) {
  using Field = google::protobuf::FieldDescriptor;
  const google::protobuf::Reflection& in = *message.GetReflection();
  const auto is_finite = [&](const Field* field, int i) {
    const bool list = field->is_repeated();
    switch (field->cpp_type()) {
      case Field::CPPTYPE_FLOAT:
        return std::isfinite(list ? in.GetRepeatedFloat(message, field, i)
                                  : in.GetFloat(message, field));
      case Field::CPPTYPE_DOUBLE:
        return std::isfinite(list ? in.GetRepeatedDouble(message, field, i)
                                  : in.GetDouble(message, field));
      case Field::CPPTYPE_MESSAGE:
        return AllNumbersAreFinite(list ? in.GetRepeatedMessage(message, field, i)
                                        : in.GetMessage(message, field));
      default:
        return true;
    }
  };
  std::vector<const Field*> fields;
  in.ListFields(message, &fields);
  for (const Field* field : fields) {
    const int count = field->is_repeated() ? in.FieldSize(message, field) : 1;
    for (int i = 0; i < count; ++i) {
      if (!is_finite(field, i)) return false;
    }
  }
  return true;
}

void SaveContents(const SceneContents& contents, v1::SavedScene& saved) {
  for (const auto& entry : contents.ground.pieces()) entry.piece->Describe(*saved.add_ground());
  for (const Session* session : contents.population.roster()) {
    SaveSession(*session, *saved.add_sessions());
  }
  SaveAnchors(contents.anchors, saved);
  *saved.mutable_last_frame() = contents.last_frame;
  if (contents.history.past_ticks() > 0) contents.history.Save(*saved.mutable_history());
}

void LoadContents(const v1::SavedScene& saved, const Limits& limits, const SceneContents& contents,
                  Problems& problems) {
  SceneLoader(limits, contents, problems).Load(saved);
}

}  // namespace sinew
