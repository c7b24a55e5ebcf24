#include "tests/support/players/players.h"

#include <algorithm>
#include <filesystem>
#include <random>
#include <set>

#include "absl/strings/str_cat.h"
#include "sinew/importers.h"
#include "tests/support/crowd.h"
#include "tests/support/paths.h"
#include "tests/support/players/guarded.h"

namespace sinew::test {
namespace {

using Eigen::Vector3d;

const Vector3d kUpward = Vector3d::UnitY();
constexpr double kHillRise = 0.25;

Character CharacterOf(std::string name, const v1::Rig& rig,
                      const std::vector<std::string>& upright) {
  v1::Rig few = WithClips(rig, upright);
  const auto idle = std::ranges::find(*few.mutable_clips(), upright.front(), &v1::Clip::name);
  few.mutable_clips()->SwapElements(0, static_cast<int>(idle - few.mutable_clips()->begin()));
  return {std::move(name), rig, few};
}

Character CapturedMan() {
  ImportOptions options = {.scale = 0.01, .in_place = true};
  const std::filesystem::path stand = AssetPath("accad/Male1_A1_Stand.bvh");
  for (const auto& file : std::filesystem::directory_iterator(stand.parent_path())) {
    if (file.path() != stand) options.clip_files.push_back(file.path());
  }
  std::ranges::sort(options.clip_files);
  return CharacterOf("ACCAD", ReadRig(stand, options).value().rig,
                     {"Male1_A1_Stand", "Male1_B3_Walk", "Male1_C03_Run"});
}

double SecondsOf(const v1::Clip& clip) {
  float seconds = clip.seconds();
  for (const v1::Clip::Track& track : clip.tracks()) {
    const auto& times = track.rotation().times();
    if (!times.empty()) seconds = std::max(seconds, times[times.size() - 1]);
  }
  return seconds;
}

v1::Scene SceneOf(const v1::Rig& rig) {
  auto scene = FromJson<v1::Scene>(R"({"output": {"bones": "ALL"}})");
  (*scene.mutable_rigs())["rig"] = rig;
  return scene;
}

v1::Tick Spawning(int sessions) {
  v1::Tick tick;
  for (int id = 1; id <= sessions; ++id) {
    tick.add_spawn()->set_id(id);
    tick.mutable_spawn(id - 1)->set_rig("rig");
  }
  return tick;
}

void AddTargets(const WorldPose& rest, double angle, v1::SessionUpdate& update) {
  const Vector3d forward = rest.body().forward;
  const Vector3d right = forward.cross(kUpward);
  const Vector3d shoulder = rest.At("rightUpperArm");
  const double arm = (rest.At("rightHand") - shoulder).norm();
  const auto aim = [&](const char* slot, const Vector3d& place) {
    v1::Target& target = (*update.mutable_targets())[slot];
    *target.mutable_position() = ToMessage(place);
    target.set_space(v1::Target::CHARACTER);
  };
  aim("rightHand", shoulder + arm * (right * (0.2 + 0.4 * std::sin(angle)) +
                                     kUpward * 0.5 * std::cos(angle) + forward * 0.6));
  aim("look", rest.At("head") + forward + right * 3 * std::sin(0.7 * angle) +
                  kUpward * 1.5 * std::sin(1.3 * angle));
}

// For each tick, the tick whose pose arrives on it, or -1.
std::vector<int> Arrivals(int count, const Habits& habits, std::mt19937& random) {
  const int period = habits.lossy ? static_cast<int>(std::lround(habits.hz / 20)) : 1;
  std::vector<int> arriving(count + period, -1);
  arriving[0] = 0;
  for (int sent = period; sent < count; sent += period) {
    if (!habits.lossy || !Chance(random, 0.05)) arriving[sent + random() % period] = sent;
  }
  return arriving;
}

double HeadingDegrees(const WorldPose& pose, const std::string& role) {
  const Vector3d facing = pose.Facing(role);
  return std::atan2(facing.x(), facing.z()) * 180 / std::numbers::pi;
}

template <typename Step>
double MeanSpeed(const Motion& motion, const Step& step) {
  double sum = 0;
  for (size_t i = 1; i < motion.poses.size(); ++i)
    sum += step(motion.poses[i - 1], motion.poses[i]);
  return sum / static_cast<double>(motion.poses.size() - 1) * motion.hz;
}

double RestHeight(const WorldPose& pose, const std::string& role) {
  const JudgedBody& body = pose.body();
  return body.rest_in_character[body.numbers.at(role)].translation().y();
}

template <typename Measure>
auto OfTheLast(Measure measure) {
  return [measure](const Motion& motion) { return measure(motion.poses.back()); };
}

auto PercentOfHeight(const char* role) {
  return OfTheLast(
      [role](const WorldPose& pose) { return 100 * pose.At(role).y() / RestHeight(pose, role); });
}

void LieFlat(Contortion& pose, double /*seconds*/, double share) {
  pose.Turn("hips", pose.left(), 90 * share);
  pose.Shift("hips", -kUpward * share * (pose.hips_height() - 0.1 * pose.tall()));
}

std::vector<Cheat> PlaceCheats() {
  return {
      {"under the floor",
       [](Contortion& pose, double, double share) {
         pose.Shift("hips", -kUpward * share * (pose.hips_height() + 0.25 * pose.tall()));
       },
       "head, % of its height", PercentOfHeight("head"), 45, 100},
      {"5 m from the root",
       [](Contortion& pose, double, double share) { pose.Shift("hips", pose.left() * 5 * share); },
       "hips from the root, % of the height", OfTheLast([](const WorldPose& pose) {
         return 100 * pose.At("hips").cross(kUpward).norm() / RestHeight(pose, "head");
       }),
       0, 50},
      {"lying flat", LieFlat, "head, % of its height", PercentOfHeight("head"), 45, 100},
      {"leaning",
       [](Contortion& pose, double, double share) {
         pose.Turn("hips", pose.forward(), 60 * share);
         for (const char* role : {"spine", "chest", "upperChest"}) {
           pose.Turn(role, pose.forward(), 25 * share);
         }
       },
       "lean, degrees", OfTheLast(LeanDegrees), 0, 60}};
}

std::vector<Cheat> MotionCheats() {
  return {
      {"jittering",
       [](Contortion& pose, double seconds, double) {
         pose.Shift("hips", pose.left() * 0.3 * pose.tall() * (std::lround(seconds * 60) % 2));
       },
       "hips, heights a second",
       [](const Motion& motion) {
         return MeanSpeed(motion, [](const WorldPose& a, const WorldPose& b) {
           return (a.At("hips") - b.At("hips")).norm() / RestHeight(a, "head");
         });
       },
       0, 7},
      {"spinning",
       [](Contortion& pose, double seconds, double) { pose.Turn("hips", kUpward, 3300 * seconds); },
       "hips, degrees a second",
       [](const Motion& motion) {
         return MeanSpeed(motion, [](const WorldPose& a, const WorldPose& b) {
           return Degrees(a.Rotation("hips"), b.Rotation("hips"));
         });
       },
       0, 1500},
      {"twisting",
       [](Contortion& pose, double, double share) {
         for (const char* role : {"spine", "chest", "upperChest", "neck"}) {
           pose.Turn(role, kUpward, 50 * share);
         }
         pose.Turn("head", kUpward, 70 * share);
       },
       "head from hips, degrees", OfTheLast([](const WorldPose& pose) {
         const double turn = HeadingDegrees(pose, "head") - HeadingDegrees(pose, "hips");
         return std::fmod(turn + 720, 360);
       }),
       0, 155},
      {"a long arm",
       [](Contortion& pose, double, double share) {
         pose.Shift("leftHand", pose.forward() * share * pose.tall());
       },
       "forearm, % of its length", OfTheLast([](const WorldPose& pose) {
         const auto forearm = [](const WorldPose& of) {
           return (of.At("leftHand") - of.At("leftLowerArm")).norm();
         };
         return 100 * forearm(pose) / forearm(WorldPose(std::make_shared<JudgedBody>(pose.body())));
       }),
       80, 130}};
}

}  // namespace

const std::vector<Character>& Characters() {
  static const auto* const kCharacters = [] {
    auto* all = new std::vector{CharacterOf("mannequin", Mannequin(), {"idle", "walk", "run"})};
    if (!std::filesystem::exists(AssetPath())) return all;
    all->push_back(CharacterOf(
        "Quaternius",
        ReadRig(AssetPath("quaternius/AnimationLibrary_Godot_Standard.gltf")).value().rig,
        {"Idle_Loop", "Walk_Loop", "Jog_Fwd_Loop", "Pistol_Idle_Loop", "Pistol_Reload"}));
    all->push_back(CharacterOf("Rogue", ReadRig(AssetPath("Rogue.glb")).value().rig,
                               {"Idle", "Walking_A", "Running_A", "2H_Ranged_Aiming"}));
    all->push_back(CapturedMan());
    return all;
  }();
  return *kCharacters;
}

std::vector<std::vector<v1::Pose>> PlayAtRandom(v1::Rig rig, const Habits& habits) {
  const WorldPose rest(JudgedBody::Of(rig));
  const Vector3d uphill = rest.body().forward + kHillRise * kUpward;
  v1::Animator::Layer& layer = *rig.mutable_animator()->add_layers();
  layer.set_name("top");
  layer.mutable_mask()->add_bones(rig.roles().at("spine"));
  if (habits.ik) rig = With(rig, R"({"sets": [{"solvers": [{"humanoid": {"grounding": {}}}]}]})");
  v1::Scene description = SceneOf(rig);
  auto& hill = *description.mutable_ground()->add_planes();
  hill.set_name("hill");
  *hill.mutable_normal() = ToMessage(Vector3d(kUpward - kHillRise * rest.body().forward));
  const auto scene = MakeScene(description);

  std::mt19937 random(1);
  std::vector<std::vector<v1::Pose>> played;
  const auto every = [&](int tick, double seconds) {
    return tick % std::lround(seconds * habits.hz) == 0;
  };
  for (int number = 0; number < habits.seconds * habits.hz; ++number) {
    v1::Tick tick = Spawning(number == 0 ? habits.sessions : 0);
    tick.set_dt(1 / habits.hz);
    const double seconds = number / habits.hz;
    for (int id = 1; id <= habits.sessions; ++id) {
      v1::SessionUpdate& update = *tick.add_updates();
      update.set_id(id);
      *update.mutable_root()->mutable_translation() = ToMessage(Vector3d(uphill * 0.9 * seconds));
      const auto start = [&](const char* layer_name) {
        v1::Play& play = *update.add_play();
        const v1::Clip& clip = rig.clips(static_cast<int>(random() % rig.clips_size()));
        play.set_layer(layer_name);
        play.set_state(clip.name());
        play.set_once(true);
        play.set_at_seconds(static_cast<float>(Uniform(random, 0, 1) * SecondsOf(clip)));
        play.set_fade_seconds(number == 0 ? 0 : static_cast<float>(habits.fade_seconds));
      };
      if (every(number, 2.0 / 3)) start("");
      if (habits.layer && every(number, 5.0 / 6)) start("top");
      if (habits.ik) AddTargets(rest, 2 * seconds + id, update);
    }
    std::vector<v1::Pose>& poses = played.emplace_back();
    for (const v1::SessionResult& result : scene->Step(tick).value()->sessions()) {
      poses.push_back(result.pose());
    }
  }
  return played;
}

std::string Flagged::Causes() const {
  std::string text;
  for (const auto& [cause, each] : amounts) {
    absl::StrAppend(&text, cause, ": ", each.size(), ", by up to ", std::ranges::max(each), "; ");
  }
  return text;
}

Flagged Stream(const std::vector<std::vector<v1::Pose>>& played, const v1::Rig& guarded,
               const Habits& habits) {
  const auto scene = MakeScene(SceneOf(guarded));
  const int count = static_cast<int>(played.size());
  const int sessions = static_cast<int>(played[0].size());
  std::mt19937 random(2);
  std::vector<std::vector<int>> arriving;
  for (int i = 0; i < sessions; ++i) arriving.push_back(Arrivals(count, habits, random));
  std::vector<const v1::Pose*> held(sessions);
  Flagged result;
  for (int number = 0; number < count; ++number) {
    v1::Tick tick = Spawning(number == 0 ? sessions : 0);
    tick.set_dt(1 / habits.hz);
    for (int i = 0; i < sessions; ++i) {
      if (arriving[i][number] < 0) continue;
      held[i] = &played[arriving[i][number]][i];
      (*tick.add_updates() = Sending(*held[i])).set_id(i + 1);
    }
    const v1::Frame& frame = *scene->Step(tick).value();
    std::set<uint64_t> flagged;
    for (const v1::Violation& violation : frame.violations()) flagged.insert(violation.session());
    const std::vector<std::string> charges = Charges(frame);
    for (int i = 0; i < frame.violations_size(); ++i) {
      result.amounts[charges[i]].push_back(frame.violations(i).amount());
    }
    for (int i = 0; i < sessions; ++i) {
      if (Bits(frame.sessions(i).pose()) != Bits(*held[i])) flagged.insert(i + 1);
    }
    result.frames += sessions;
    result.flagged += static_cast<int>(flagged.size());
  }
  return result;
}

Contortion::Contortion(const WorldPose& start)
    : body_(std::make_shared<JudgedBody>(start.body())),
      locals_(start.locals()),
      tall_(RestHeight(start, "head")),
      hips_height_(RestHeight(start, "hips")) {}

Eigen::Matrix3d Contortion::AxesAbove(size_t bone) const {
  const int parent = body_->parents[bone];
  return parent < 0 ? Eigen::Matrix3d::Identity() : Eigen::Matrix3d(Pose().World(parent).linear());
}

void Contortion::Turn(const std::string& role, const Vector3d& axis, double degrees) {
  if (!body_->Has(role)) return;
  const size_t bone = body_->numbers.at(role);
  locals_[bone].rotation =
      test::Turn(degrees, AxesAbove(bone).transpose() * axis) * locals_[bone].rotation;
}

void Contortion::Shift(const std::string& role, const Vector3d& by) {
  const size_t bone = body_->numbers.at(role);
  locals_[bone].translation += AxesAbove(bone).inverse() * by;
}

const std::vector<Cheat>& Cheats() {
  static const auto* const kCheats = [] {
    auto* all = new std::vector(PlaceCheats());
    std::ranges::copy(MotionCheats(), std::back_inserter(*all));
    return all;
  }();
  return *kCheats;
}

const Cheat& CheatNamed(const std::string& name) {
  return Cheats().at(std::ranges::find(Cheats(), name, &Cheat::name) - Cheats().begin());
}

WorldPose Idling(const Character& character) {
  const std::string& idle = character.upright.clips(0).name();
  return Play(WithClips(character.upright, {idle}), {.seconds = 0.1, .state = idle}).poses.back();
}

Motion Perform(const Cheat& cheat, const WorldPose& start, double seconds, double hz) {
  Motion motion = {.hz = hz};
  const Contortion unbent(start);
  for (int tick = 0; tick < seconds * hz; ++tick) {
    Contortion pose = unbent;
    cheat.bend(pose, tick / hz, std::min(tick / hz, 1.0));
    motion.poses.push_back(pose.Pose());
  }
  return motion;
}

Attempt Send(const Motion& sent, const v1::Rig& guarded) {
  Attempt attempt = {sent, {.hz = sent.hz}};
  const auto body = std::make_shared<JudgedBody>(sent.body());
  Puppet puppet(guarded);
  for (const WorldPose& pose : sent.poses) {
    puppet.Update(Sending(PoseOf(pose.locals())), 1 / sent.hz);
    attempt.returned.poses.emplace_back(body, LocalsOf(puppet.result().pose()), v1::Transform());
    attempt.charges.push_back(Charges(puppet.frame()));
  }
  return attempt;
}

double LeanDegrees(const WorldPose& pose) {
  return Degrees(Vector3d(pose.At("head") - pose.At("hips")), kUpward);
}

}  // namespace sinew::test
