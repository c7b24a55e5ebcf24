#include "solvers/scene/saving/session_state.h"

#include <cstring>

#include "absl/strings/str_format.h"
#include "solvers/base/text.h"

namespace sinew {
namespace {

constexpr size_t kExtentAt = sizeof(uint32_t);
constexpr size_t kValuesAt = kExtentAt + 1;

// The next update overwrites the last pose, which is most of a session. So it is saved only if
// something is likely to read it first.
bool LastPoseIsNeeded(const Session& session, const BatchView& solved) {
  const DetailColumns& detail = session.group->rig().schema.detail;
  const Lane lane = {solved.columns, session.index};
  const uint32_t period = lane.Get(detail.given_period);
  const bool may_skip_ticks =
      period == 0 ? lane.Get(detail.level) > 0 || lane.Get(detail.given_level) > 0 : period > 1;
  return may_skip_ticks || solved.invalid.Has(session.index) || solved.anchors.Leads(session.id);
}

}  // namespace

void WriteSessionState(const Session& session, const BatchView& solved, std::string& state) {
  const SessionCodec& codec = session.group->codec();
  const Extent extent =
      LastPoseIsNeeded(session, solved) ? Extent::kWithPose : Extent::kCarriedOver;
  const uint32_t skeleton = codec.skeleton_key();
  state.assign(reinterpret_cast<const char*>(&skeleton), sizeof(skeleton));
  state += static_cast<char>(extent);
  codec.Write({solved.columns, session.index}, extent, state);
  Seal(kSessionFormat, state);
}

void StagedState::Read(std::string_view state, const Group& group, const Limits& limits,
                       const Path& path, Problems& problems) {
  const std::optional<std::string_view> contents =
      OpenSaved(kSessionFormat, "session's state", state, path, problems);
  if (!contents) return;

  std::optional<SessionCodec::Fault> fault;
  const uint32_t skeleton = group.codec().skeleton_key();
  if (contents->size() < kValuesAt ||
      static_cast<uint8_t>((*contents)[kExtentAt]) > static_cast<uint8_t>(Extent::kWithPose)) {
    fault = {.cause = "it does not start as a state does"};
  } else if (std::memcmp(contents->data(), &skeleton, sizeof(skeleton)) != 0) {
    fault = {true, "its bones are not this rig's"};
  } else {
    extent_ = static_cast<Extent>((*contents)[kExtentAt]);
    batch_ = group.rig().schema.layout.initial();
    fault = group.codec().Read(contents->substr(kValuesAt), limits, {batch_.data(), 0});
  }
  if (!fault) return;
  if (fault->foreign) {
    problems.Error(code::kConflict, path,
                   absl::StrFormat("the state is not of rig %s: %s; give the session the rig that "
                                   "it was saved with",
                                   Quoted(group.name()), fault->cause));
  } else {
    problems.Error(code::kSnapshotDamaged, path, fault->cause + "; save the session again");
  }
}

void StagedState::Apply(Session& session, Population& population) const {
  session.group->codec().Copy({batch_.data(), 0}, session, extent_);
  const Rig& rig = session.group->rig();
  session.lane().Set(rig.schema.returned, 0);
  // It did not travel to where it is now, so the history must not blend it there.
  if (rig.hitboxes) session.lane().Set(rig.hitboxes->same_rig, 0);
  population.ReviewEverything(session);
}

std::optional<std::string_view> OpenSaved(const Format& format, std::string_view noun,
                                          std::string_view bytes, const Path& path,
                                          Problems& problems) {
  const Unsealed opened = Unseal(format, bytes);
  const std::string name(noun);
  switch (opened.fault) {
    case Unsealed::Fault::kNone:
      if (opened.size == bytes.size()) return opened.contents;
      problems.Error(code::kSnapshotDamaged, path,
                     absl::StrFormat("%d bytes follow the end of the %s; send it as it was given",
                                     bytes.size() - opened.size, name));
      break;
    case Unsealed::Fault::kOtherFormat:
      problems.Error(code::kSnapshotDamaged, path,
                     absl::StrFormat("it does not start with %s, as a %s does; check that it is "
                                     "one, and that it was not stored as text",
                                     Quoted(format.mark), name));
      break;
    case Unsealed::Fault::kCutOff:
      problems.Error(
          code::kSnapshotCutOff, path,
          absl::StrFormat("the %s ends after %d bytes%s; send all of it", name, bytes.size(),
                          opened.size == 0 ? "" : absl::StrFormat(" of %d", opened.size)));
      break;
    case Unsealed::Fault::kDamaged:
      problems.Error(code::kSnapshotDamaged, path,
                     absl::StrFormat("the %s does not match its checksum; use another copy", name));
      break;
    case Unsealed::Fault::kTooNew:
      problems.Error(code::kSnapshotTooNew, path,
                     absl::StrFormat("the %s is of format %d, and this Sinew reads up to %d; use "
                                     "a newer one",
                                     name, opened.version, format.version));
      break;
  }
  return std::nullopt;
}

}  // namespace sinew
