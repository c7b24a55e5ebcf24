#include "solvers/scene/saving/snapshot.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "sinew/v1/saved_scene.pb.h"
#include "solvers/format/fields.h"
#include "solvers/format/seal.h"
#include "solvers/scene/input/entities.h"
#include "solvers/scene/memory/tick_growth.h"
#include "solvers/scene/scene_internals.h"

namespace sinew {
namespace {

using Saved = v1::SavedScene;
using SavedAnchor = Saved::Anchor;

// A socket's place is a product of a root's, an entity's and a pose's numbers.
constexpr Range kFollowedRange = {-1e50, 1e50};

template <typename Value>
using NumbersOf = std::array<double, sizeof(Value) / sizeof(double)>;

// Appends the entries of `map` in order of `key_of`, each with the names that `label` gives it.
void SaveAnchors(int field, const auto& map, const auto& key_of, const auto& label,
                 std::string& bytes) {
  std::vector<decltype(&*map.begin())> entries;
  for (const auto& entry : map) entries.push_back(&entry);
  std::ranges::sort(entries, {}, [&](const auto* entry) { return key_of(entry->first); });
  SavedAnchor anchor;
  for (const auto* entry : entries) {
    anchor.Clear();
    label(entry->first, anchor);
    for (const double number : std::bit_cast<NumbersOf<decltype(entry->second)>>(entry->second)) {
      anchor.add_numbers(number);
    }
    AppendField(field, anchor, bytes);
  }
}

void SaveAnchors(const Anchors& anchors, std::string& bytes) {
  const auto name_of = [&](const AnchorKey& key) -> std::string_view {
    return *anchors.FindEntityName(key);
  };
  SaveAnchors(
      Saved::kEntitiesFieldNumber, anchors.entities(), name_of,
      [&](const AnchorKey& key, SavedAnchor& out) { out.set_name(std::string(name_of(key))); },
      bytes);
  SaveAnchors(
      Saved::kVectorsFieldNumber, anchors.vectors(), std::identity(),
      [](uint64_t hash, SavedAnchor& out) { out.set_name_hash(hash); }, bytes);
  SaveAnchors(
      Saved::kFollowedPointsFieldNumber, anchors.session_points(),
      [](const AnchorKey& key) { return std::pair(key.session, key.name); },
      [](const AnchorKey& key, SavedAnchor& out) {
        out.set_name_hash(key.name);
        out.set_session(key.session);
      },
      bytes);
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

absl::Status NotASnapshot() {
  return absl::InvalidArgumentError(
      "snapshot-damaged: snapshot: what it holds is not a scene; take the snapshot again");
}

// Parses the parts of a snapshot, each in memory that is borrowed first and then used for the next.
class PartParser {
 public:
  explicit PartParser(SceneHost* host) : host_(host) {}

  // `room` is what the scene already holds for the message.
  absl::Status Merge(std::string_view bytes, google::protobuf::Message& message,
                     uint64_t room = 0) {
    if (host_ != nullptr) {
      if (!Proceed(*host_)) return SceneStopped();
      google::protobuf::io::CodedInputStream input = InputOf(bytes);
      const std::optional<ParsedSize> size = MeasureParsed(*message.GetDescriptor(), input);
      if (!size) return NotASnapshot();
      if (size->bytes > room + borrowed_) {
        const uint64_t more = size->bytes - room - borrowed_;
        if (absl::Status lent = host_->Borrow(more); !lent.ok()) return lent;
        borrowed_ += more;
      }
    }
    google::protobuf::io::CodedInputStream input = InputOf(bytes);
    return message.MergeFromCodedStream(&input) && input.ConsumedEntireMessage() ? absl::OkStatus()
                                                                                 : NotASnapshot();
  }

  // Calls `load(bytes)` for each value of a field, up to the first error.
  static absl::Status ForEach(std::string_view saved, int field,
                              absl::FunctionRef<absl::Status(std::string_view)> load) {
    absl::Status status;
    const bool whole = ForEachField(saved, field, [&](std::string_view bytes) {
      status = load(bytes);
      return status.ok();
    });
    return whole || !status.ok() ? status : NotASnapshot();
  }

  // Of a field that has one value. No writer gives it two, which protobuf would merge.
  static absl::StatusOr<std::string_view> Only(std::string_view saved, int field) {
    std::optional<std::string_view> value;
    absl::Status status = ForEach(saved, field, [&](std::string_view bytes) {
      return std::exchange(value, bytes) ? NotASnapshot() : absl::OkStatus();
    });
    if (!status.ok()) return status;
    return value.value_or("");
  }

  absl::Status MergeOnly(std::string_view saved, int field, google::protobuf::Message& message,
                         uint64_t room = 0) {
    const absl::StatusOr<std::string_view> bytes = Only(saved, field);
    return bytes.ok() ? Merge(*bytes, message, room) : bytes.status();
  }

 private:
  static google::protobuf::io::CodedInputStream InputOf(std::string_view bytes) {
    return google::protobuf::io::CodedInputStream(reinterpret_cast<const uint8_t*>(bytes.data()),
                                                  static_cast<int>(bytes.size()));
  }

  SceneHost* host_;
  uint64_t borrowed_ = 0;
};

// Fills a new scene, which asks its host for room as it grows. It stops at the first error.
class SceneLoader {
 public:
  SceneLoader(std::string_view saved, PartParser& parser, SceneParts& scene)
      : saved_(saved),
        parser_(parser),
        scene_(scene),
        limits_(scene.options.limits),
        problems_(scene.problems) {}

  absl::Status Load() {
    LoadEach(Saved::kGroundFieldNumber, "ground", &SceneLoader::LoadGround);
    LoadEach(Saved::kEntitiesFieldNumber, "entities", &SceneLoader::LoadEntity);
    LoadEach(Saved::kVectorsFieldNumber, "vectors", &SceneLoader::LoadVector);
    LoadEach(Saved::kSessionsFieldNumber, "sessions", &SceneLoader::LoadSession);
    LoadEach(Saved::kFollowedPointsFieldNumber, "followed_points", &SceneLoader::LoadPoint);
    for (const auto step :
         {&SceneLoader::Regroup, &SceneLoader::LoadFrame, &SceneLoader::LoadHistory}) {
      if (!failed()) (this->*step)();
    }
    status_.Update(ErrorsAsStatus(problems_.Take()));
    return status_.ok() ? AskForRoom() : status_;
  }

 private:
  bool failed() const { return !status_.ok() || problems_.error_count() > 0; }

  void ReportDamage(const Path& path, const std::string& cause) {
    problems_.Error(code::kSnapshotDamaged, path, cause + "; take the snapshot again");
  }

  // For the scene as it is, and `more`.
  absl::Status AskForRoom(uint64_t more = 0) const {
    if (!scene_.hosted) return absl::OkStatus();
    Footprint total = scene_.Measure();
    return scene_.host.Grow(total += {.held = more});
  }

  template <typename Message>
  void LoadEach(int field, std::string_view name,
                void (SceneLoader::*load)(const Message&, const Path&)) {
    if (failed()) return;
    Message message;
    int index = 0;
    status_.Update(PartParser::ForEach(saved_, field, [&](std::string_view bytes) {
      // Small things are charged a batch's worth at a time.
      if (index % kLanes == 0) status_ = AskForRoom();
      message.Clear();
      if (!failed()) status_ = parser_.Merge(bytes, message);
      if (!failed()) (this->*load)(message, path_.Item(name, index++));
      if (status_.ok() && failed()) status_ = ErrorsAsStatus(problems_.Take());
      return status_;
    }));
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
    if (scene_.hosted) status_ = TickGrowth(scene_).AskFor({}, piece);
    if (status_.ok()) scene_.reader.SetGround(piece, path);
  }

  void LoadEntity(const SavedAnchor& entity, const Path& path) {
    const auto world = ReadAnchor<Transformd>(entity, path, [](const Transformd& t) {
      return IsTransform(t, kPositionRange, kScaleRange, 1e-5);
    });
    if (world) SetEntity(entity.name(), *world, limits_, path, problems_, scene_.anchors);
  }

  void LoadVector(const SavedAnchor& vector, const Path& path) {
    const auto direction = ReadAnchor<Vec3d>(
        vector, path, [](const Vec3d& v) { return std::abs(Dot(v, v) - 1) < 1e-9; });
    if (direction) scene_.anchors.SetVector(vector.name_hash(), *direction);
    problems_.WithinLimit(scene_.anchors.vector_count(), limits_.vectors, "vectors", path_);
  }

  void LoadPoint(const SavedAnchor& point, const Path& path) {
    const auto world = ReadAnchor<Transformd>(point, path, [](const Transformd& t) {
      return IsTransform(t, kFollowedRange, kFollowedRange, 0.5);  // Each bone adds its error.
    });
    if (world) scene_.anchors.SetSessionPoint({point.name_hash(), point.session()}, *world);
    scene_.transient_bytes += sizeof(AnchorKey) + sizeof(Transformd);
    scene_.population.may_have_followers = true;
  }

  void LoadSession(const v1::SavedScene::Session& saved, const Path& path) {
    Population& population = scene_.population;
    if (saved.has_output()) CheckOutput(saved.output(), limits_, path.Field("output"), problems_);
    Group* group = population.FindGroup(saved.rig(), path.Field("rig"));
    if (group != nullptr && group->size() % kLanes == 0) {
      status_ = AskForRoom(group->rig().schema.layout.session_bytes() * kLanes);
    }
    if (group != nullptr && !failed()) population.Spawn(saved.id(), *group, path.Field("id"));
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

  // Sessions were loaded into one cohort, and each period may add empty lanes.
  void Regroup() {
    Population& population = scene_.population;
    population.UpdateRoster();
    if (scene_.hosted) {
      Periods periods = population.periods();
      for (const Session* session : population.roster()) {
        periods.Add(scene_.detail.PeriodOf(session->group->rig().schema.detail, session->lane()));
      }
      status_ = scene_.host.Grow(scene_.TallyAll(periods.cohorts()).Total(scene_.rewind.history()));
    }
    if (status_.ok()) population.Regroup(scene_.detail);
  }

  void LoadFrame() {
    status_ = parser_.MergeOnly(saved_, Saved::kLastFrameFieldNumber, scene_.frame,
                                scene_.Measure().frame);
    if (!status_.ok()) return;
    scene_.frame_is_restored = true;
    // Its results have their room already, unless they are not this scene's.
    const uint64_t bytes = scene_.frame.SpaceUsedLong();
    scene_.transient_bytes += bytes - std::min(bytes, scene_.population.result_bytes());
    if (scene_.frame.number() > INT64_MAX || !AllNumbersAreFinite(scene_.frame)) {
      ReportDamage(path_.Field("last_frame"), "no tick can have given it");
    }
  }

  void LoadHistory() {
    const absl::StatusOr<std::string_view> saved =
        PartParser::Only(saved_, Saved::kHistoryFieldNumber);
    status_ = saved.status();
    if (!saved.ok() || saved->empty()) return;
    status_ =
        scene_.rewind.history().Load(*saved, scene_.frame.number(), limits_,
                                     [&](std::string_view bytes, google::protobuf::Message& part) {
                                       const absl::Status room = AskForRoom();
                                       return room.ok() ? parser_.Merge(bytes, part) : room;
                                     });
  }

  const std::string_view saved_;
  PartParser& parser_;
  SceneParts& scene_;
  const Limits& limits_;
  Problems& problems_;
  absl::Status status_;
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

void SaveScene(const SceneParts& scene, std::string& bytes) {
  const auto append = [&](int field, const google::protobuf::Message& part) {
    // Past the limit, the bytes only have to show it.
    if (bytes.size() > kMostSealedBytes || !Proceed(scene.host)) return;
    if (part.ByteSizeLong() > kMostSealedBytes) return bytes.resize(kMostSealedBytes + 1);
    AppendField(field, part, bytes);
  };
  {
    v1::Scene description = scene.SettingsAndRigs();
    description.clear_id();
    append(Saved::kSceneFieldNumber, description);
  }
  for (const auto& entry : scene.ground.pieces()) {
    v1::Ground piece;
    entry.piece->Describe(piece);
    append(Saved::kGroundFieldNumber, piece);
  }
  Saved::Session saved;
  for (const Session* session : scene.population.roster()) {
    saved.Clear();
    SaveSession(*session, saved);
    append(Saved::kSessionsFieldNumber, saved);
  }
  SaveAnchors(scene.anchors, bytes);
  append(Saved::kLastFrameFieldNumber, scene.frame);
  const History& history = scene.rewind.history();
  if (history.past_ticks() == 0) return;
  const size_t start = bytes.size();
  history.Save(bytes);
  bytes.insert(start, FieldHead(Saved::kHistoryFieldNumber, bytes.size() - start));
}

absl::StatusOr<std::unique_ptr<Scene>> LoadScene(std::string_view saved,
                                                 const SceneOptions& options) {
  PartParser parser(options.host);
  absl::StatusOr<std::unique_ptr<Scene>> scene;
  {
    v1::Scene description;
    const absl::Status parsed = parser.MergeOnly(saved, Saved::kSceneFieldNumber, description);
    scene = parsed.ok() ? Scene::Create(description, options) : parsed;
  }
  if (!scene.ok()) return scene;
  SceneParts& parts = SceneInternals::PartsOf(**scene);
  if (absl::Status loaded = SceneLoader(saved, parser, parts).Load(); !loaded.ok()) return loaded;
  parts.Resume();
  return scene;
}

}  // namespace sinew
