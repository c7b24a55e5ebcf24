#include "tools/importers/fbx/fbx_outline.h"

#include <algorithm>
#include <optional>
#include <sstream>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "tools/importers/encoding.h"
#include "tools/importers/refusal.h"

namespace sinew {
namespace {

constexpr std::string_view kBinaryMagic = "Kaydara FBX Binary";
constexpr uint64_t kOldestVersion = 7100;
constexpr size_t kLongestName = 512;

// What both forms of the file come down to. The views are into the file.
struct FbxRecords {
  using Texts = std::vector<std::string_view>;  // An object's name, and then its class.

  void Count(std::string_view type) {
    layers += type == "AnimationLayer" ? 1 : 0;
    takes += type == "AnimationStack" ? 1 : 0;
  }

  uint64_t version = 0;
  bool has_connections = false;  // The last section that a file must have.
  size_t takes = 0;
  size_t layers = 0;
  std::vector<Texts> models;
};

absl::Status FbxCutOff(const File& file) {
  return Refusal(code::kCutOff, PlaceInFile(file.name),
                 absl::StrFormat("it ends after %d bytes, before its last record does; copy or "
                                 "export it again",
                                 file.bytes.size()));
}

// After a header of 27 bytes come records. Each has the offset of its end, the count and the length
// of its properties, its name, the properties, and then its own records. One of zeros ends a list.
class BinaryFbxScanner {
 public:
  explicit BinaryFbxScanner(const File& file) : file_(file), bytes_(file.bytes) {}

  absl::StatusOr<FbxRecords> Scan() && {
    constexpr size_t kHeaderBytes = 27;
    if (bytes_.size() < kHeaderBytes) return FbxCutOff(file_);
    if (bytes_[20] != 0) return Damaged(20);
    if (bytes_[22] != 0) {
      return Refusal(code::kWrongFormat, PlaceInFile(file_.name),
                     "it is a big-endian FBX; export it again on a PC or a recent Mac");
    }
    records_.version = Number(23, 4);
    word_ = records_.version >= 7500 ? 8 : 4;
    for (size_t at = kHeaderBytes; const std::optional<Record> section = RecordAt(at);) {
      if (section->name == "Connections") records_.has_connections = true;
      if (section->name == "Objects") ScanObjects(*section);
      at = section->end;
    }
    if (!status_.ok()) return status_;
    return std::move(records_);
  }

 private:
  struct Record {
    std::string_view name;
    size_t properties;  // These three are offsets.
    size_t children;
    size_t end;
  };

  uint64_t Number(size_t at, size_t size) const {
    uint64_t value = 0;
    for (size_t i = size; i-- > 0;) value = value << 8 | static_cast<uint8_t>(bytes_[at + i]);
    return value;
  }

  absl::Status Damaged(size_t at) const {
    return Refusal(
        code::kMalformed, PlaceInFile(file_.name),
        absl::StrCat("it is damaged at byte ", at,
                     "; copy it again as a binary file, and not as text, or export it again"));
  }

  // Nothing at the end of a list, or after a fault.
  std::optional<Record> RecordAt(size_t at) {
    const size_t name = at + 3 * word_ + 1;
    if (name > bytes_.size() || Number(at, word_) > bytes_.size()) {
      constexpr std::string_view kLastBytes = "\xEC\xE9\x0C\xE3\x75\x8F\x29\x0B";  // Of the footer.
      status_.Update(bytes_.ends_with(kLastBytes) ? Damaged(at) : FbxCutOff(file_));
    }
    if (!status_.ok() || Number(at, word_) == 0) return std::nullopt;
    const size_t end = Number(at, word_);
    const size_t properties = name + Number(name - 1, 1);
    const uint64_t length = Number(at + 2 * word_, word_);
    if (properties > end || length > end - properties) {
      status_ = Damaged(at);
      return std::nullopt;
    }
    return Record{bytes_.substr(name, properties - name), properties, properties + length, end};
  }

  void ScanObjects(const Record& section) {
    for (size_t at = section.children; at < section.end;) {
      const std::optional<Record> object = RecordAt(at);
      if (!object) return;
      records_.Count(object->name);
      if (object->name == "Model") records_.models.push_back(TextsOf(*object));
      at = object->end;
    }
  }

  // An object's properties are its id, as "L" and 8 bytes, and strings, as "S" and a length.
  FbxRecords::Texts TextsOf(const Record& object) const {
    FbxRecords::Texts texts;
    for (size_t at = object.properties + 9; at + 5 <= object.children && bytes_[at] == 'S';) {
      const size_t length = std::min<size_t>(Number(at + 1, 4), object.children - at - 5);
      texts.push_back(bytes_.substr(at + 5, length));
      at += 5 + length;
    }
    return texts;
  }

  const File& file_;
  std::string_view bytes_;
  size_t word_ = 4;
  FbxRecords records_;
  absl::Status status_;
};

// A record is `Name: value, "value" { records }`, and a comment runs from `;` to the line's end.
absl::StatusOr<FbxRecords> ScanAsciiFbx(const File& file) {
  const std::string_view text = file.bytes;
  FbxRecords records;
  std::string_view section;
  std::string_view name;  // Of the last record.
  int depth = 0;
  for (size_t at = 0; (at = text.find_first_of(";\"{}:", at)) != std::string_view::npos; ++at) {
    const bool in_objects = depth == 1 && section == "Objects";
    if (text[at] == '{' || text[at] == '}') {
      depth += text[at] == '{' ? 1 : -1;
      if (depth == 0 && section == "Connections") records.has_connections = true;
    } else if (text[at] == ';') {
      at = std::min(text.find_first_of("\r\n", at), text.size());
    } else if (text[at] == '"') {
      const size_t start = at + 1;
      at = text.find('"', start);
      if (at == std::string_view::npos) return FbxCutOff(file);
      if (in_objects && name == "Model") {
        records.models.back().push_back(text.substr(start, at - start));
      }
    } else {
      size_t start = at;
      while (start > 0 && absl::ascii_isalnum(static_cast<uint8_t>(text[start - 1]))) --start;
      name = text.substr(start, at - start);
      if (depth == 0) section = name;
      if (in_objects) records.Count(name);
      if (in_objects && name == "Model") records.models.emplace_back();
      if (depth == 1 && name == "FBXVersion") {
        std::istringstream(std::string(text.substr(at + 1, 16))) >> records.version;
      }
    }
  }
  if (depth > 0) return FbxCutOff(file);
  return records;
}

// "Hips\0\1Model" in a binary file, and "Model::Hips" in ASCII.
std::string NameOfModel(std::string_view text, bool binary) {
  if (binary) return std::string(text.substr(0, text.find(std::string_view("\0\1", 2))));
  if (text.starts_with("Model::")) text.remove_prefix(7);
  return absl::StrReplaceAll(std::string(text), {{"&quot;", "\""}});
}

FbxModel::Kind KindOfModel(std::string_view text) {
  if (text == "LimbNode" || text == "Limb" || text == "Root") return FbxModel::Kind::kJoint;
  if (text.starts_with("Camera") || text == "Light") return FbxModel::Kind::kCameraOrLight;
  return FbxModel::Kind::kOther;
}

absl::Status NumberModels(const File& file, const FbxRecords& records, FbxOutline& outline) {
  const std::string place = PlaceInFile(file.name);
  const bool binary = file.bytes.starts_with(kBinaryMagic);
  outline.numbered = file.bytes;
  for (const FbxRecords::Texts& model : records.models) {
    const std::string_view name = model.size() < 2 ? "" : model[0];
    // The name keeps its length, and so every offset in the file holds.
    const std::string number = absl::StrFormat("%0*d", name.size(), outline.models.size());
    if (number.size() != name.size() || name.size() > kLongestName) {
      return Refusal(code::kMalformed, place,
                     absl::StrFormat("model %d has no name and class, or a name of over %d bytes; "
                                     "export it again",
                                     outline.models.size(), kLongestName));
    }
    outline.numbered.replace(static_cast<size_t>(name.data() - file.bytes.data()), name.size(),
                             number);
    outline.models.push_back({NameOfModel(name, binary), KindOfModel(model[1])});
    const FbxModel& added = outline.models.back();
    if (added.kind == FbxModel::Kind::kJoint && !DecodeText({file.name, added.name}).ok()) {
      return Refusal(code::kWrongFormat, place,
                     absl::StrCat("the name of joint ", Quoted(added.name),
                                  " is not UTF-8; rename it, or export it from a newer program"));
    }
  }
  if (file.bytes.starts_with(kUtf8Mark)) outline.numbered.erase(0, kUtf8Mark.size());
  return absl::OkStatus();
}

}  // namespace

bool StartsAsFbx(std::string_view bytes) {
  if (bytes.starts_with(kBinaryMagic)) return true;
  std::string_view text = SkipLeadingSpace(bytes);
  if (text.starts_with("; FBX")) return true;
  while (text.starts_with(';')) {
    text = SkipLeadingSpace(text.substr(std::min(text.find('\n'), text.size())));
  }
  return text.starts_with("FBXHeaderExtension");
}

absl::StatusOr<FbxOutline> OutlineFbx(const File& file) {
  const std::string place = PlaceInFile(file.name);
  if (kBinaryMagic.starts_with(file.bytes)) return FbxCutOff(file);
  if (!StartsAsFbx(file.bytes)) {
    return Refusal(code::kWrongFormat, place,
                   "it does not start as a binary or an ASCII FBX does; export the model again");
  }
  const absl::StatusOr<FbxRecords> records =
      file.bytes.starts_with(kBinaryMagic) ? BinaryFbxScanner(file).Scan() : ScanAsciiFbx(file);
  if (!records.ok()) return records.status();
  if (records->version != 0 && records->version < kOldestVersion) {
    return Refusal(code::kWrongFormat, place,
                   absl::StrFormat("it is FBX %.1f; export it as FBX 7.1 (2011) or later",
                                   static_cast<double>(records->version) / 1000));
  }
  if (!records->has_connections) return FbxCutOff(file);

  FbxOutline outline;
  if (absl::Status named = NumberModels(file, *records, outline); !named.ok()) return named;
  if (records->layers > records->takes) {
    outline.warnings.push_back(
        WarningAt(code::kLeftOut, place,
                  "a take has several layers, which are not blended: the last one that keys a "
                  "channel has it; bake the animation on export"));
  }
  return outline;
}

}  // namespace sinew
