#include "sinew/recording/recording_writer.h"

#include <cerrno>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "sinew/engine/version.h"
#include "sinew/v1/recording.pb.h"
#include "solvers/format/quote.h"
#include "solvers/format/seal.h"

namespace sinew {
namespace {

absl::Status CannotWrite(const std::string& path) {
  const std::string cause = std::generic_category().message(errno);
  return absl::DataLossError(
      absl::StrCat("file-access: ", Printable(path), ": cannot write it: ", cause));
}

#ifdef _WIN32
constexpr const char* kWriteAndDoNotInherit = "wbN";
#else
constexpr const char* kWriteAndDoNotInherit = "wbe";
#endif

bool StartsAScene(const v1::Tick& tick) { return tick.has_open() || !tick.restore().empty(); }

}  // namespace

absl::StatusOr<RecordingWriter> RecordingWriter::Create(const std::string& path) {
  std::FILE* file = std::fopen(path.c_str(), kWriteAndDoNotInherit);
  if (file == nullptr) return CannotWrite(path);
  return RecordingWriter(path, file);
}

absl::Status RecordingWriter::Write(const v1::Tick& tick, const v1::Frame* frame) {
  if (!status_.ok()) return status_;
  v1::Record record;
  *record.mutable_tick() = tick;
  if (frame != nullptr) *record.mutable_frame() = *frame;
  if (!started_) record.set_version(std::string(Version()));
  if (!std::exchange(started_, true) && !StartsAScene(tick)) {
    record.mutable_tick()->MergeFrom(std::exchange(start_, {}));
    if (!StartsAScene(record.tick())) {
      return status_ = absl::FailedPreconditionError(
                 "missing: open: a recording needs its scene; call StartFrom or "
                 "StartFromSnapshot, or record the tick that opens it");
    }
  }
  if (record.ByteSizeLong() > kMostSealedBytes) {
    return status_ = absl::ResourceExhaustedError(
               "limit-exceeded: the tick and its frame are over 2 GiB; record less output");
  }

  std::string bytes = SortedBytes(record);
  Seal(kRecordFormat, bytes);
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) != bytes.size() ||
      std::fflush(file_.get()) != 0) {
    status_ = CannotWrite(path_);
  }
  return status_;
}

}  // namespace sinew
