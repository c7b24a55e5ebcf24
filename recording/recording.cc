#include "sinew/recording/recording.h"

#include <utility>

#include "absl/strings/str_format.h"
#include "sinew/v1/recording.pb.h"
#include "sinew/v1/saved_scene.pb.h"
#include "solvers/format/seal.h"

namespace sinew {
namespace {

using SealFault = Unsealed::Fault;

bool ParseContents(const Unsealed& opened, google::protobuf::MessageLite& message) {
  return opened.fault == SealFault::kNone &&
         message.ParseFromArray(opened.contents.data(), static_cast<int>(opened.contents.size()));
}

// Folds records into a recording.
class RecordFolder {
 public:
  explicit RecordFolder(Recording& recording) : recording_(recording) {}

  void Add(v1::Record record) {
    v1::Tick& tick = *record.mutable_tick();
    if (std::exchange(first_, false)) {
      recording_.version = record.version().empty() ? "0.1.0" : record.version();
      Start(tick);
    }
    if (tick.heartbeat() || (tick.number() != 0 && tick.number() == last_number_)) return;
    // A number that is out of turn stays, so that playing it fails as it should.
    if (tick.number() == ++last_number_) tick.clear_number();
    tick.clear_scene();
    tick.clear_open();
    tick.clear_repeat();
    tick.clear_snapshot();
    tick.set_restore(std::exchange(snapshot_, {}));
    *recording_.scenario.add_ticks() = std::move(tick);
    auto& frame = recording_.frames.emplace_back();
    if (record.has_frame()) frame = std::move(*record.mutable_frame());
  }

 private:
  void Start(v1::Tick& tick) {
    v1::Scene& scene = *recording_.scenario.mutable_scene();
    scene = tick.open();
    snapshot_ = std::move(*tick.mutable_restore());
    // If it does not open, whoever restores it says why.
    v1::SavedScene saved;
    if (!ParseContents(Unseal(kSnapshotFormat, snapshot_), saved)) return;
    scene = std::move(*saved.mutable_scene());
    for (const v1::Ground& piece : saved.ground()) scene.mutable_ground()->MergeFrom(piece);
    last_number_ = saved.last_frame().number();
  }

  Recording& recording_;
  bool first_ = true;
  std::string snapshot_;
  uint64_t last_number_ = 0;
};

// After a power cut, some file systems show what was not yet written as zeros.
bool EndsInZeros(std::string_view rest, const Unsealed& opened) {
  const size_t written = rest.find_last_not_of('\0') + 1;
  return written + kSealTailBytes <= opened.size ||
         (written < kSealHeadBytes && rest.ends_with('\0'));
}

}  // namespace

bool IsRecording(std::string_view bytes) { return bytes.starts_with(kRecordFormat.mark); }

absl::StatusOr<Recording> ParseRecording(std::string_view bytes) {
  if (!IsRecording(bytes)) {
    return absl::InvalidArgumentError(
        "wrong-format: it is not a recording; make one with `sinew run SCENARIO --record FILE`");
  }
  Recording recording;
  RecordFolder folder(recording);
  for (size_t at = 0, count = 0; at < bytes.size(); ++count) {
    const std::string_view rest = bytes.substr(at);
    const Unsealed opened = Unseal(kRecordFormat, rest);
    if (v1::Record record; ParseContents(opened, record)) {
      folder.Add(std::move(record));
      at += opened.size;
    } else if (opened.fault == SealFault::kTooNew) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "too-new: it is of format %d, and this Sinew reads up to %d; use a newer one",
          opened.version, kRecordFormat.version));
    } else if (opened.fault != SealFault::kCutOff && !EndsInZeros(rest, opened)) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "damaged: record %d does not match its checksum; use another copy%s", count + 1,
          count == 0 ? "" : absl::StrFormat(", or keep only the first %d bytes", at)));
    } else if (count == 0) {
      return absl::InvalidArgumentError("cut-off: it ends inside its first record; record again");
    } else {
      recording.cut_off = absl::StrFormat(
          "it ends inside record %d, whose %d bytes are left out; the records before it are whole",
          count + 1, rest.size());
      break;
    }
  }
  return recording;
}

}  // namespace sinew
