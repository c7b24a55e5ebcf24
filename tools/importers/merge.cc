#include "tools/importers/merge.h"

#include <google/protobuf/descriptor.h>

#include <memory>
#include <vector>

#include "absl/strings/str_cat.h"
#include "sinew/v1/animation.pb.h"
#include "sinew/v1/geometry.pb.h"
#include "solvers/format/quote.h"

namespace sinew {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// One part's path in the two messages.
struct MergePaths {
  MergePaths Field(const FieldDescriptor& field) const {
    const char* dot = merged.empty() ? "" : ".";
    return {absl::StrCat(merged, dot, field.name()), absl::StrCat(overlay, dot, field.name())};
  }
  MergePaths Element(int merged_index, int overlay_index) const {
    return {absl::StrCat(merged, "[", merged_index, "]"),
            absl::StrCat(overlay, "[", overlay_index, "]")};
  }
  MergePaths Entry(const std::string& key) const {
    return {absl::StrCat(merged, "[", Quoted(key), "]"),
            absl::StrCat(overlay, "[", Quoted(key), "]")};
  }

  std::string merged;
  std::string overlay;
};

// What a list's element or a map's entry is matched by. Empty if it has nothing of the kind.
std::string MergeKey(const Message& element) {
  if (const auto* state = dynamic_cast<const v1::Animator::State*>(&element)) {
    return state->name().empty() ? state->clip() : state->name();
  }
  for (const char* name : {"name", "bone", "key"}) {
    const FieldDescriptor* field = element.GetDescriptor()->FindFieldByName(name);
    if (field != nullptr && field->type() == FieldDescriptor::TYPE_STRING &&
        !field->is_repeated()) {
      return element.GetReflection()->GetString(element, field);
    }
  }
  return "";
}

bool IsReplacedWhole(const FieldDescriptor& field) {
  return field.message_type() == v1::Vec3::descriptor() ||
         field.message_type() == v1::Quat::descriptor() ||
         field.message_type() == v1::Clip::Keys::descriptor() ||
         field.message_type() == v1::Animator::Mask::descriptor() ||
         field.containing_type() == v1::Skin::descriptor();
}

void MergeFields(const Message& overlay, Message& base, const MergePaths& paths,
                 MergeOrigins& origins);

void MergeList(const Message& overlay, Message& base, const FieldDescriptor& field,
               const MergePaths& paths, MergeOrigins& origins) {
  const google::protobuf::Reflection& reflection = *base.GetReflection();
  std::map<std::string, int> unmatched;
  for (int i = 0; i < reflection.FieldSize(base, &field); ++i) {
    unmatched.emplace(MergeKey(reflection.GetRepeatedMessage(base, &field, i)), i);
  }
  unmatched.erase("");

  for (int i = 0; i < reflection.FieldSize(overlay, &field); ++i) {
    const Message& element = reflection.GetRepeatedMessage(overlay, &field, i);
    const std::string key = MergeKey(element);
    const auto match = unmatched.extract(key);
    const int index = match ? match.mapped() : reflection.FieldSize(base, &field);
    const MergePaths place = field.is_map() ? paths.Entry(key) : paths.Element(index, i);
    if (match) {
      MergeFields(element, *reflection.MutableRepeatedMessage(&base, &field, index), place,
                  origins);
    } else {
      reflection.AddMessage(&base, &field)->CopyFrom(element);
    }
    if (!match || field.is_map()) origins.emplace(place.merged, place.overlay);
  }
}

void MergeFields(const Message& overlay, Message& base, const MergePaths& paths,
                 MergeOrigins& origins) {
  const google::protobuf::Reflection& reflection = *base.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(overlay, &fields);

  // What is left in here, unknown fields included, merges by protobuf's own rules.
  const std::unique_ptr<Message> plain(overlay.New());
  plain->CopyFrom(overlay);
  for (const FieldDescriptor* field : fields) {
    const MergePaths place = paths.Field(*field);
    const bool is_message = field->message_type() != nullptr;
    if (is_message && field->is_repeated()) {
      MergeList(overlay, base, *field, place, origins);
      reflection.ClearField(plain.get(), field);
    } else if (field->is_repeated() && !IsReplacedWhole(*field)) {
      for (int i = 0; i < reflection.FieldSize(overlay, field); ++i) {
        const MergePaths element = place.Element(reflection.FieldSize(base, field) + i, i);
        origins.emplace(element.merged, element.overlay);
      }
    } else if (is_message && !IsReplacedWhole(*field) && reflection.HasField(base, field)) {
      MergeFields(reflection.GetMessage(overlay, field), *reflection.MutableMessage(&base, field),
                  place, origins);
      reflection.ClearField(plain.get(), field);
    } else {
      reflection.ClearField(&base, field);
      origins.emplace(place.merged, place.overlay);
    }
  }
  base.MergeFrom(*plain);
}

}  // namespace

std::optional<std::string> PathInOverlay(const MergeOrigins& origins, std::string_view path) {
  for (size_t end = path.size(); end != 0 && end != std::string_view::npos;
       end = path.find_last_of(".[", end - 1)) {
    if (const auto part = origins.find(path.substr(0, end)); part != origins.end()) {
      return part->second + std::string(path.substr(end));
    }
  }
  return std::nullopt;
}

MergeOrigins MergeByNames(const Message& overlay, Message& base) {
  MergeOrigins origins;
  MergeFields(overlay, base, {}, origins);
  return origins;
}

}  // namespace sinew
