// A scene's rigs and sessions.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "solvers/ground/ground.h"
#include "solvers/scene/group.h"
#include "solvers/scene/level_of_detail.h"

namespace sinew {

// A change that is refused reports why, and leaves everything as it was.
class Population {
 public:
  using Groups = std::map<std::string, std::shared_ptr<Group>>;

  // A population between two ticks. Its pointers to sessions hold, since none is ever freed.
  struct Copy {
    std::shared_ptr<const int> owner;
    Groups groups;
    std::vector<Session> sessions;
    std::vector<Session*> roster;
    std::vector<Batch> batches;
    Periods periods;
    uint64_t result_bytes = 0;
    bool may_have_followers = false;
  };

  // `periods` are those that sessions can be given with no chance to refuse.
  Population(v1::Output scene_output, Periods periods, const Ground& ground, const Limits& limits,
             Problems& problems)
      : scene_output_(std::move(scene_output)),
        ground_(ground),
        limits_(limits),
        problems_(problems),
        periods_(std::move(periods)) {
    periods_.Add(1);
  }

  const Groups& groups() const { return groups_; }
  size_t size() const { return by_id_.size(); }
  // Of the sessions that have ended, which are kept for new ones.
  uint64_t ended_count() const { return sessions_.size() - size(); }
  const v1::Output& scene_output() const { return scene_output_; }
  const Periods& periods() const { return periods_; }
  // The sum of every session's OutputPlan::frame_bytes.
  uint64_t result_bytes() const { return result_bytes_; }
  // Every session by rising id, as of the last call of UpdateRoster or TakeChanged.
  std::span<Session* const> roster() const { return roster_; }
  void UpdateRoster();
  // Whether sessions, their lanes or their outputs have changed since the last call.
  bool TakeChanged();
  // Above 0, and never the same again after such a change.
  uint64_t arrangement() const { return arrangement_; }

  // Both report what they cannot find. A Session is never freed: once it has ended, its id is 0 or
  // another session's.
  Group* FindGroup(const std::string& rig, const Path& path) const;
  Session* FindSession(uint64_t id, const Path& path);

  // Null, in silence, if there is none.
  const Session* Find(uint64_t id) const;

  // Adds a rig, or replaces one and moves its sessions over.
  void SetRig(const std::string& name, std::shared_ptr<const Rig> rig, const Path& path);
  void Spawn(uint64_t id, Group& group, const Path& path);
  void Despawn(uint64_t id, const Path& path);
  // Whether its sessions could stand on ground of such a Ground::probe_work.
  bool CanProbe(uint64_t probe_work, const Path& path) const;
  bool Move(Session& session, Group& to, const Path& path);
  void SetOutput(Session& session, const v1::Output& output);
  // A standing root is returned, so this changes the frame's shape too.
  void SetStanding(Session& session, bool stands);
  void SetReckoning(Session& session, bool has_velocity);
  // Says that a tick may have changed the session's period.
  void ReviewPeriod(const Session& session) {
    session.batch->cadence_stale = true;
    periods_changed_ = true;
  }
  // Says that any of the session's columns may have changed.
  void ReviewEverything(Session& session);
  bool periods_changed() const { return periods_changed_; }
  // Moves the sessions of batches with `cadence_stale` to the batches that their periods call for.
  // A session whose new period would take the scene past a limit goes back to that of its level.
  void Regroup(const LevelOfDetail& detail);

  void CopyTo(Copy& copy) const;
  // False, and nothing changes, if `copy` is another's.
  bool RollBack(const Copy& copy);

  // Set when a target names a session. While it is false, no tick looks for those that do.
  bool may_have_followers = false;

 private:
  // What the limits `scene_bytes` and `tick_work` count.
  struct Load {
    Load operator+(const Load& other) const {
      return {bytes + other.bytes, work + other.work, probes + other.probes};
    }
    Load operator-(const Load& other) const {
      return {bytes - other.bytes, work - other.work, probes - other.probes};
    }

    uint64_t bytes = 0;
    uint64_t work = 0;
    uint64_t probes = 0;  // Each adds the ground's probe_work.
  };

  static Load LoadOf(const Rig& rig, uint64_t sessions, uint64_t cohorts);
  Load TotalLoad(uint64_t cohorts) const;
  // What the last of `sessions` adds to the load of a rig.
  Load LoadOfLast(const Rig& rig, uint64_t sessions) const;
  // Makes `load` the scene's, if it is within the limits.
  bool Reserve(const Load& load, const Path& path);
  void Adopt(Session& session, Group& to);
  void SetPeriod(Session& session, uint32_t period);

  // Its address cannot be another population's while a Copy holds it.
  const std::shared_ptr<const int> identity_ = std::make_shared<int>();
  v1::Output scene_output_;
  const Ground& ground_;
  const Limits& limits_;
  Problems& problems_;
  Groups groups_;
  Periods periods_;
  Load load_;
  uint64_t result_bytes_ = 0;
  uint64_t arrangement_ = 1;
  uint64_t arrangement_taken_ = 1;
  bool periods_changed_ = false;

  std::deque<Session> sessions_;
  absl::flat_hash_map<uint64_t, Session*> by_id_;
  std::vector<Session*> roster_;
  std::vector<Session*> arrived_;  // Not yet in the roster.
  std::vector<Session*> ended_;    // Still in it.
  std::vector<Session*> unused_;
  std::vector<Session*> scratch_;
  std::vector<Session*> with_new_periods_;
};

}  // namespace sinew
