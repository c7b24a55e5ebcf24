#include "sinew/recording/difference.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <string_view>
#include <vector>

#include "absl/strings/escaping.h"
#include "absl/strings/str_format.h"
#include "solvers/format/result_columns.h"
#include "solvers/format/seal.h"

namespace sinew {
namespace {

void DropWords(v1::SolverDiagnostics& solver) {
  solver.clear_status();
  solver.clear_error();
  for (v1::SolverDiagnostics& part : *solver.mutable_parts()) DropWords(part);
}

// Without sentences, and without what a server adds for the sake of its stream.
v1::Frame Essence(v1::Frame frame) {
  frame.clear_snapshot();
  frame.clear_draining();
  for (v1::Problem& problem : *frame.mutable_problems()) problem.clear_message();
  for (v1::SessionResult& result : *frame.mutable_sessions()) {
    // Protobuf's runtimes disagree on how to write a map's zero.
    auto& curves = *result.mutable_curves();
    for (auto curve = curves.begin(); curve != curves.end();)
      curve = curve->second == 0 ? curves.erase(curve) : std::next(curve);
    for (v1::SetDiagnostics& set : *result.mutable_sets()) {
      for (v1::SolverDiagnostics& solver : *set.mutable_solvers()) DropWords(solver);
      for (v1::ProcessorDiagnostics& processor : *set.mutable_processors()) processor.clear_label();
    }
  }
  return frame;
}

// One piece of a session's result.
struct Piece {
  enum class Kind : uint8_t { kFloats, kPacked, kChecksum, kOther };

  std::string InWords() const {
    std::string words;
    if (kind == Kind::kPacked) return absl::BytesToHexString(bytes);
    if (kind == Kind::kChecksum)
      return absl::BytesToHexString(std::string(bytes.rbegin(), bytes.rend()));
    for (size_t at = 0; kind == Kind::kFloats && at + sizeof(float) <= bytes.size();
         at += sizeof(float)) {
      float number = 0;
      std::memcpy(&number, &bytes[at], sizeof(number));
      absl::StrAppendFormat(&words, "%s%.9g", at == 0 ? "" : " ", number);
    }
    return words;
  }

  std::string bytes;
  Kind kind = Kind::kOther;
};

// In the order in which differences are reported.
struct Place {
  static constexpr uint32_t kNoBone = UINT32_MAX;

  bool operator<(const Place& other) const {
    return std::tie(session, bone, part) < std::tie(other.session, other.bone, other.part);
  }

  uint64_t session;
  uint32_t bone;
  std::string part;
};

using Pieces = std::map<Place, Piece>;
using BoneNumbers = google::protobuf::RepeatedField<uint32_t>;

// The bytes of each field that `message` has, by name.
std::map<std::string, std::string> FieldsOf(const google::protobuf::Message& message) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  const std::unique_ptr<google::protobuf::Message> rest(message.New());
  rest->CopyFrom(message);
  std::map<std::string, std::string> bytes;
  for (const google::protobuf::FieldDescriptor* field : fields) {
    const std::unique_ptr<google::protobuf::Message> alone(message.New());
    reflection.SwapFields(rest.get(), alone.get(), {field});
    bytes[std::string(field->name())] = SortedBytes(*alone);
  }
  return bytes;
}

std::string_view BytesOfFloats(const google::protobuf::RepeatedField<float>& numbers) {
  return {reinterpret_cast<const char*>(numbers.data()), numbers.size() * sizeof(float)};
}

// `row` has `width` bytes for each of `bones`, or for every bone if that is empty.
void AddBones(uint64_t session, const BoneNumbers& bones, const char* part, std::string_view row,
              size_t width, Pieces& pieces) {
  const Piece::Kind kind = width < 3 * sizeof(float) ? Piece::Kind::kPacked : Piece::Kind::kFloats;
  for (int i = 0; !row.empty(); ++i, row.remove_prefix(std::min(width, row.size()))) {
    const auto bone = i < bones.size() ? bones[i] : static_cast<uint32_t>(i);
    pieces[{session, bone, part}] = {std::string(row.substr(0, width)), kind};
  }
}

void AddResult(const v1::SessionResult& result, Pieces& pieces) {
  const uint64_t id = result.id();
  const v1::Pose& pose = result.pose();
  AddBones(id, pose.bones(), "rotation", BytesOfFloats(pose.rotations()), 16, pieces);
  AddBones(id, BonesOf(pose, ResultColumn::Item::kTranslationOfBone), "translation",
           BytesOfFloats(pose.translations()), 12, pieces);
  AddBones(id, BonesOf(pose, ResultColumn::Item::kScaleOfBone), "scale",
           BytesOfFloats(pose.scales()), 12, pieces);
  for (auto& [name, bytes] : FieldsOf(result)) {
    if (name == "checksum") {
      pieces[{id, Place::kNoBone, name}] = {bytes.substr(1), Piece::Kind::kChecksum};  // No tag.
    } else {
      pieces[{id, Place::kNoBone, name}] = {std::move(bytes)};
    }
  }
}

void AddBlock(const v1::ResultBlock& block, Pieces& pieces) {
  const size_t rows = block.ids().size() / sizeof(uint64_t);
  for (size_t row = 0; row < rows; ++row) {
    uint64_t id = 0;
    std::memcpy(&id, &block.ids()[row * sizeof(id)], sizeof(id));
    for (const ResultColumn& column : kResultColumns) {
      const std::string part(column.name);
      const std::string_view bytes = column.Row(block, row, rows);
      if (column.item != ResultColumn::Item::kOther) {
        AddBones(id, BonesOf(block, column.item), part.c_str(), bytes,
                 column.ItemBytes(block.rotation_format()), pieces);
      } else if (!bytes.empty()) {
        pieces[{id, Place::kNoBone, part}] = {
            std::string(bytes), part == "checksum" ? Piece::Kind::kChecksum : Piece::Kind::kOther};
      }
    }
  }
}

Pieces PiecesOf(const v1::Frame& frame) {
  Pieces pieces;
  for (const v1::SessionResult& result : frame.sessions()) AddResult(result, pieces);
  for (const v1::ResultBlock& block : frame.blocks()) AddBlock(block, pieces);
  return pieces;
}

bool HasSession(const Pieces& pieces, uint64_t id) {
  return pieces.contains({id, Place::kNoBone, "id"});
}

std::optional<Difference> FirstInSessions(const Pieces& recorded, const Pieces& replayed) {
  const auto [one, other] = std::ranges::mismatch(recorded, replayed, [](auto& a, auto& b) {
    return !(a.first < b.first) && !(b.first < a.first) && a.second.bytes == b.second.bytes;
  });
  if (one == recorded.end() && other == replayed.end()) return std::nullopt;
  const bool take_other =
      one == recorded.end() || (other != replayed.end() && other->first < one->first);
  const Place& place = take_other ? other->first : one->first;
  const bool was_there = HasSession(recorded, place.session);
  if (was_there != HasSession(replayed, place.session)) {
    return Difference{place.session, std::nullopt, "result", was_there ? "one" : "none",
                      was_there ? "none" : "one"};
  }
  const auto words = [&](const Pieces& pieces) {
    const auto piece = pieces.find(place);
    return piece == pieces.end() ? "none" : piece->second.InWords();
  };
  return Difference{place.session,
                    place.bone == Place::kNoBone ? std::nullopt : std::optional(place.bone),
                    place.part, words(recorded), words(replayed)};
}

}  // namespace

std::optional<Difference> FirstDifference(const v1::Frame& recorded, const v1::Frame& replayed) {
  const v1::Frame one = Essence(recorded);
  const v1::Frame other = Essence(replayed);
  if (SortedBytes(one) == SortedBytes(other)) return std::nullopt;
  if (auto found = FirstInSessions(PiecesOf(one), PiecesOf(other))) return found;

  auto fields = FieldsOf(one);
  auto others = FieldsOf(other);
  const google::protobuf::Descriptor& type = *v1::Frame::descriptor();
  for (int i = 0; i < type.field_count(); ++i) {
    const std::string name(type.field(i)->name());
    if (fields[name] != others[name]) return Difference{.part = name};
  }
  return Difference{.part = "unknown fields"};
}

// FNV-1a.
void RunChecksum::Add(const v1::Frame& frame) {
  for (const char byte : SortedBytes(Essence(frame))) {
    sum_ = (sum_ ^ static_cast<uint8_t>(byte)) * 0x100000001B3;
  }
}

std::string RunChecksum::ToString() const { return absl::StrFormat("%016x", sum_); }

}  // namespace sinew
