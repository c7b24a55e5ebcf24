// Every limit, at its value and one past it, in a process with caps on its memory and its time.
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <functional>
#include <iostream>
#include <map>

#include "absl/strings/str_cat.h"
#include "solvers/base/limits.h"
#include "solvers/base/text.h"
#include "tests/support/puppet.h"
#include "tests/support/sanitized.h"

namespace sinew::test {
namespace limits_test {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// A scene with the rig "rig", and its first tick.
struct Request {
  Request() { rig = LineOfBones({{0, 1, 0}, {0, 1, 0.1}}); }

  v1::IkSet& AddSet() {
    v1::IkSet& set = *rig.add_sets();
    set.set_name(absl::StrCat("set", rig.sets_size()));
    return set;
  }

  v1::Solver& AddSolver(const std::string& json) {
    return *(rig.sets().empty() ? AddSet() : *rig.mutable_sets(0)).add_solvers() =
               FromJson<v1::Solver>(json);
  }

  std::string AddBone(const std::string& parent) {
    v1::Bone& bone = *rig.add_bones();
    bone.set_name(absl::StrCat("j", rig.bones_size() - 1));
    bone.set_parent(parent);
    bone.mutable_rest()->mutable_translation()->set_y(-0.5);
    bone.mutable_rest()->mutable_translation()->set_z(rig.bones_size() % 2 == 0 ? 0.1 : -0.1);
    return bone.name();
  }

  void AddHitboxes(uint64_t count) {
    for (uint64_t i = 0; i < count; ++i) {
      v1::Hitbox& hitbox = *rig.mutable_hitboxes()->add_shapes();
      hitbox.set_name(absl::StrCat("h", i));
      hitbox.set_bone("j0");
      hitbox.mutable_sphere()->set_radius(1);
    }
  }

  void Spawn(uint64_t count) {
    v1::Block& block = *tick.add_blocks();
    block.set_spawn("rig");
    for (uint64_t id = 1; id <= count; ++id) {
      block.mutable_ids()->append(reinterpret_cast<const char*>(&id), sizeof(id));
    }
    sessions = count;
  }

  v1::Ray& AddRay() {
    v1::Ray& ray = *tick.add_rays();
    ray.mutable_origin()->set_z(-5);
    ray.mutable_direction()->set_z(1);
    return ray;
  }

  // Its errors, and whatever else speaks of a limit, a line for each.
  std::string Try(const Limits& limits) {
    (*scene.mutable_rigs())["rig"] = rig;
    if (sessions == 0) Spawn(1);
    const auto made = Scene::Create(scene, {.limits = limits});
    if (!made.ok()) return std::string(made.status().message());
    std::string lines;
    for (const v1::Problem& problem : (*made)->Step(tick).value()->problems()) {
      const bool error = problem.severity() == v1::Problem::SEVERITY_ERROR;
      if (error || problem.code() == "limit-exceeded") lines += ToLine(problem) + "\n";
    }
    return lines;
  }

  v1::Rig rig;
  v1::Scene scene;
  v1::Tick tick;
  uint64_t sessions = 0;
};

using Ask = std::function<void(Request&, uint64_t count)>;

struct Case {
  Ask ask;
  // The limit is lowered to this, if it is higher.
  uint64_t quick = 5000;
  // The engine works out what it counts, so `count` is only the size of the request.
  bool derived = false;
};

std::string Numbered(uint64_t number) { return absl::StrCat("n", number); }

// Calls `add(request, name)` so many times, less those that `request` is to have `already`.
Ask Each(const std::function<void(Request&, const std::string&)>& add, uint64_t already = 0) {
  return [=](Request& request, uint64_t count) {
    for (uint64_t i = already; i < count; ++i) add(request, Numbered(i));
  };
}

constexpr char kChain[] = R"({"chain": {"root": "j0", "tip": "j2", "target": "t"}})";
constexpr char kLimb[] = R"({"limb": {"root": "j0", "mid": "j1", "tip": "j2", "target": "t"}})";

v1::Condition& ConditionOf(Request& r) {
  r.AddSolver(kLimb);
  r.rig.add_tags("tag");
  return *r.rig.mutable_sets(0)->add_processors()->mutable_conditions();
}

v1::Animator& AnimatorOf(Request& r) {
  if (r.rig.clips().empty()) r.rig.add_clips()->set_name("clip");
  return *r.rig.mutable_animator();
}

std::map<std::string_view, Case> SkeletonCases() {
  std::map<std::string_view, Case> cases;
  cases["name_bytes"] = {[](Request& r, uint64_t n) { r.rig.add_tags(std::string(n, 'x')); }};
  cases["bones"] = {Each([](Request& r, auto&) { r.AddBone("j0"); }, 3)};
  cases["sockets"] = {Each([](Request& r, auto& name) {
    v1::Socket& socket = *r.rig.add_sockets();
    socket.set_name(name);
    socket.set_bone("j0");
  })};
  cases["parameters"] = {
      Each([](Request& r, auto& name) { r.rig.add_parameters()->set_name(name); })};
  cases["tags"] = {Each([](Request& r, auto& name) { r.rig.add_tags(name); })};
  cases["controller_names"] = {
      Each([](Request& r, auto& name) { r.rig.mutable_controller()->add_modes(name); })};
  cases["slots"] = {Each([](Request& r, auto& name) { r.rig.add_slots()->set_name(name); })};
  cases["modifiers_per_slot"] = {[](Request& r, uint64_t n) {
    r.AddSolver(kLimb);
    v1::Slot& slot = *r.rig.add_slots();
    slot.set_name("t");
    for (uint64_t i = 0; i < n; ++i) slot.add_modifiers()->mutable_offset();
  }};
  cases["hitboxes"] = {&Request::AddHitboxes};
  return cases;
}

std::map<std::string_view, Case> SolverCases() {
  std::map<std::string_view, Case> cases;
  cases["sets"] = {Each([](Request& r, auto&) { r.AddSet(); })};
  cases["solvers_per_set"] = {Each([](Request& r, auto&) { r.AddSolver(kLimb); })};
  cases["processors_per_set"] = {[](Request& r, uint64_t n) {
    v1::IkSet& set = r.AddSet();
    for (uint64_t i = 0; i < n; ++i) set.add_processors()->mutable_aimer_has_target();
  }};
  cases["conditions"] = {[](Request& r, uint64_t n) {
    v1::Condition::List& all = *ConditionOf(r).mutable_all();
    for (uint64_t i = 1; i < n; ++i) all.add_of()->set_tag("tag");
  }};
  cases["condition_depth"] = {[](Request& r, uint64_t n) {
    v1::Condition* condition = &ConditionOf(r);
    for (uint64_t i = 1; i < n; ++i) condition = condition->mutable_all()->add_of();
    condition->set_tag("tag");
  }};
  cases["iterations"] = {
      [](Request& r, uint64_t n) { r.AddSolver(kChain).mutable_chain()->set_iterations(n); }};
  cases["restarts"] = {[](Request& r, uint64_t n) {
    v1::Chain& chain = *r.AddSolver(kChain).mutable_chain();
    chain.set_method(v1::Chain::DLS);
    chain.set_iterations(1);
    chain.set_restarts(n);
  }};
  cases["chain_joints"] = {[](Request& r, uint64_t n) {
    std::string tip = "j2";
    for (uint64_t i = 2; i < n; ++i) tip = r.AddBone(tip);
    r.AddSolver(kChain).mutable_chain()->set_tip(tip);
  }};
  cases["chain_tips"] = {[](Request& r, uint64_t n) {
    v1::Chain& chain = *r.AddSolver(R"({"chain": {"root": "j0"}})").mutable_chain();
    for (uint64_t i = 0; i < n; ++i) chain.add_tips()->set_bone(r.AddBone("j2"));
  }};
  cases["effectors"] = {[](Request& r, uint64_t n) {
    v1::WholeBody& body = *r.AddSolver(R"({"whole_body": {"pelvis": "j0"}})").mutable_whole_body();
    for (uint64_t i = 0; i < n; ++i) {
      v1::WholeBody::Effector& effector = *body.add_effectors();
      effector.set_bone(r.AddBone("j2"));
      effector.set_target(Numbered(i));
    }
  }};
  cases["legs"] = {[](Request& r, uint64_t n) {
    v1::Grounder& grounder = *r.AddSolver(R"({"grounder": {"pelvis": "j0"}})").mutable_grounder();
    for (uint64_t i = 0; i < n; ++i) {
      v1::Grounder::Leg& leg = *grounder.add_legs();
      leg.set_root(r.AddBone("j0"));
      leg.set_mid(r.AddBone(leg.root()));
      leg.set_tip(r.AddBone(leg.mid()));
    }
  }};
  cases["twist_bones"] = {[](Request& r, uint64_t n) {
    v1::Limb& limb = *r.AddSolver(kLimb).mutable_limb();
    for (uint64_t i = 0; i < n; ++i) limb.add_twist_bones()->set_bone(r.AddBone("j1"));
  }};
  // Each chain has one joint, and a tip that is 2 deep.
  cases["joint_sweeps"] = {
      .ask =
          [](Request& r, uint64_t n) {
            for (uint64_t left = n; left > 0;) {
              const uint64_t sweeps = left > 1002 ? 900 : left;
              v1::Solver& solver = *(left == n || r.rig.sets().rbegin()->solvers_size() == 64
                                         ? r.AddSet()
                                         : *r.rig.mutable_sets()->rbegin())
                                        .add_solvers();
              solver =
                  FromJson<v1::Solver>(R"({"chain": {"root": "j0", "tip": "j1", "target": "t"}})");
              solver.mutable_chain()->set_iterations(sweeps - 2);
              left -= sweeps;
            }
          },
      .quick = 100'000};
  return cases;
}

std::map<std::string_view, Case> AnimationCases() {
  std::map<std::string_view, Case> cases;
  cases["clips"] = {Each([](Request& r, auto& name) { r.rig.add_clips()->set_name(name); })};
  cases["clip_keys"] = {.ask =
                            [](Request& r, uint64_t n) {
                              AnimatorOf(r);
                              v1::Clip::Curve& curve = *r.rig.mutable_clips(0)->add_curves();
                              curve.set_name("curve");
                              const auto keys = static_cast<int>(n) - 3 * r.rig.bones_size();
                              curve.mutable_keys()->mutable_times()->Resize(keys, 0);
                              curve.mutable_keys()->mutable_values()->Resize(keys, 0);
                            },
                        .quick = 100'000};
  cases["states"] = {Each([](Request& r, auto& name) {
    v1::Animator::State& state = *AnimatorOf(r).add_states();
    state.set_name(name);
    state.set_clip("clip");
  })};
  cases["transitions"] = {Each([](Request& r, auto&) {
    v1::Animator::Transition& transition = *AnimatorOf(r).add_transitions();
    transition.set_to_state("clip");
  })};
  cases["blend_points"] = {[](Request& r, uint64_t n) {
    r.rig.add_parameters()->set_name("x");
    v1::Animator::State& state = *AnimatorOf(r).add_states();
    state.set_name("blend");
    state.mutable_blend()->set_parameter("x");
    for (uint64_t i = 0; i < n; ++i) {
      v1::Animator::Blend::Point& point = *state.mutable_blend()->add_points();
      point.set_clip("clip");
      point.set_x(static_cast<float>(i));
    }
  }};
  cases["layers"] = {
      Each([](Request& r, auto& name) { AnimatorOf(r).add_layers()->set_name(name); })};
  cases["skin_bones"] = {.ask = Each([](Request& r, auto&) { r.rig.add_skins()->add_bones("j0"); }),
                         .quick = 10'000};
  return cases;
}

std::map<std::string_view, Case> SceneCases() {
  std::map<std::string_view, Case> cases;
  cases["rigs"] = {
      .ask = Each([](Request& r, auto& name) { (*r.tick.mutable_rigs())[name] = r.rig; }, 1),
      .quick = 256};
  cases["sessions"] = {&Request::Spawn};
  cases["entities"] = {Each([](Request& r, auto& name) { (*r.tick.mutable_entities())[name]; })};
  cases["vectors"] = {
      Each([](Request& r, auto& name) { (*r.tick.mutable_vectors())[name].set_y(1); })};
  cases["observers"] = {
      Each([](Request& r, auto& name) { r.scene.mutable_level_of_detail()->add_observers(name); })};
  cases["update_period"] = {[](Request& r, uint64_t n) {
    r.Spawn(1);
    r.tick.mutable_blocks(0)->mutable_shared()->set_update_period(n);
  }};
  cases["ground_pieces"] = {
      Each([](Request& r, auto&) { r.scene.mutable_ground()->add_planes(); })};
  cases["ground_triangles"] = {[](Request& r, uint64_t n) {
    v1::Ground::Mesh& mesh = *r.scene.mutable_ground()->add_meshes();
    for (uint32_t i = 0; i < 3 * n; ++i) {
      for (const uint32_t number : {i / 3, i % 3, i % 2})
        mesh.add_vertices(static_cast<float>(number));
      mesh.add_triangles(i);
    }
  }};
  cases["scene_bytes"] = {.ask = &Request::Spawn, .derived = true};
  cases["frame_bytes"] = {.ask = &Request::Spawn, .derived = true};
  cases["tick_work"] = {.ask = &Request::Spawn, .derived = true};
  cases["problems"] = {
      .ask = Each([](Request& r, auto& name) { r.tick.add_remove_entities(name); }),
      .quick = 10'000};
  cases["violations"] = {.ask =
                             [](Request& r, uint64_t n) {
                               r.rig.mutable_guard();
                               r.Spawn(n);
                               *r.tick.mutable_blocks(0)->mutable_shared() =
                                   FromJson<v1::SessionUpdate>(
                                       R"({"pose": {"named": {"j2": {"translation": {"y": 9}}}}})");
                             },
                         .quick = 10'000};
  return cases;
}

std::map<std::string_view, Case> RayCases() {
  std::map<std::string_view, Case> cases;
  cases["history_ticks"] = {
      [](Request& r, uint64_t n) { r.scene.mutable_history()->set_ticks(n); }};
  cases["history_bytes"] = {.ask =
                                [](Request& r, uint64_t n) {
                                  r.scene.mutable_history()->set_ticks(1);
                                  r.AddHitboxes(n);
                                },
                            .derived = true};
  cases["rays"] = {.ask = Each([](Request& r, auto&) { r.AddRay(); }), .quick = 10'000};
  cases["ray_sessions"] = {
      [](Request& r, uint64_t n) { r.AddRay().mutable_ignore()->Resize(static_cast<int>(n), 1); }};
  cases["shown_hitboxes"] = {[](Request& r, uint64_t n) {
    r.AddHitboxes(1);
    for (uint64_t i = 0; i < n; ++i) r.AddRay().set_show_hit(true);
  }};
  cases["ray_work"] = {.ask =
                           [](Request& r, uint64_t n) {
                             r.AddHitboxes(n);
                             r.AddRay();
                           },
                       .derived = true};
  return cases;
}

std::map<std::string_view, Case> Cases() {
  std::map<std::string_view, Case> cases;
  for (const auto some : {SkeletonCases, SolverCases, AnimationCases, SceneCases, RayCases}) {
    cases.merge(some());
  }
  return cases;
}

std::string Try(const Case& with, uint64_t count, const NamedLimit& limit, uint64_t value,
                Limits limits = {}) {
  limits.*limit.value = value;
  Request request;
  with.ask(request, count);
  return request.Try(limits);
}

// The least value of `limit` that admits a request of this size.
uint64_t LeastFor(const Case& with, uint64_t count, const NamedLimit& limit) {
  uint64_t refusing = 0;
  uint64_t admitting = 1 << 17;
  while (admitting - refusing > 1) {
    const uint64_t middle = (refusing + admitting) / 2;
    (Try(with, count, limit, middle).empty() ? admitting : refusing) = middle;
  }
  return admitting;
}

// What is wrong, or nothing.
std::string Judge(const NamedLimit& limit, uint64_t refusing, const std::string& at,
                  const std::string& past) {
  if (!at.empty()) return "refused at the limit: " + at.substr(0, 500);
  std::string flag = absl::StrCat("--max-", std::string(limit.name));
  std::ranges::replace(flag, '_', '-');
  const std::string naming =
      absl::StrCat("the limit `", std::string(limit.name), "` of ", refusing, " (", flag, ")");
  if (past.starts_with("limit-exceeded") && past.find(naming) != std::string::npos) return "";
  return "not refused by " + naming + ": " + past.substr(0, 500);
}

std::string FaultOf(const NamedLimit& limit, const Case& with) {
  if (with.derived) {
    const uint64_t least = LeastFor(with, 16, limit);
    return Judge(limit, least - 1, Try(with, 16, limit, least), Try(with, 16, limit, least - 1)) +
           Judge(limit, least, "", Try(with, 17, limit, least));
  }
  const uint64_t quick = kSanitized ? 300 : with.quick;
  const uint64_t usual = std::min(Limits().*limit.value, quick);
  std::string fault =
      Judge(limit, usual, Try(with, usual, limit, usual), Try(with, usual + 1, limit, usual));
  if (limit.most > quick) return fault;
  Limits highest;
  for (const NamedLimit& each : kNamedLimits) highest.*each.value = each.most;
  return fault + Judge(limit, limit.most, Try(with, limit.most, limit, limit.most, highest),
                       Try(with, limit.most + 1, limit, limit.most, highest));
}

// The sanitizers reserve terabytes of addresses, and are many times slower.
void CapMemoryAndTime() {
  constexpr rlim_t kMoreBytes = 256 << 20;
  constexpr rlim_t kSeconds = 10;
  if (kSanitized) return;
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlim_t bytes = pages * static_cast<rlim_t>(getpagesize()) + kMoreBytes;
  const rlimit memory = {bytes, bytes};
  const rlimit time = {kSeconds, kSeconds};
  if (setrlimit(RLIMIT_AS, &memory) != 0 || setrlimit(RLIMIT_CPU, &time) != 0) std::abort();
}

[[noreturn]] void ExitWithVerdict(const NamedLimit& limit, const Case& with) {
  CapMemoryAndTime();
  const std::string fault = FaultOf(limit, with);
  std::cerr << fault << std::flush;
  std::_Exit(fault.empty() ? 0 : 1);
}

TEST(EngineLimitsTest, EachAdmitsItsValueAndRefusesOneMoreByNameAndFlag) {
  const std::map<std::string_view, Case> cases = Cases();
  EXPECT_EQ(cases.size(), kNamedLimits.size());
  for (const NamedLimit& limit : kNamedLimits) {
    SCOPED_TRACE(limit.name);
    ASSERT_TRUE(cases.contains(limit.name)) << "add a case for it";
    EXPECT_EXIT(ExitWithVerdict(limit, cases.at(limit.name)), testing::ExitedWithCode(0), "");
  }
}

TEST(EngineLimitsTest, NoneCanBeSetPastItsMost) {
  for (const NamedLimit& limit : kNamedLimits) {
    EXPECT_LE(Limits().*limit.value, limit.most) << limit.name;
    Limits limits;
    limits.*limit.value = limit.most + 1;
    EXPECT_THAT(Request().Try(limits),
                AllOf(HasSubstr(LimitFlag(limit.name)), HasSubstr("not safe")));
  }
}

TEST(EngineLimitsTest, APeriodIsRefusedByNameWhereverItIsGiven) {
  Request band;
  band.scene = FromJson<v1::Scene>(
      R"({"level_of_detail": {"bands": [{"from_distance": 1, "period": 65}]}})");
  EXPECT_THAT(band.Try({}), HasSubstr("--max-update-period"));
  Request column;
  column.Spawn(1);
  column.tick.mutable_blocks(0)->set_update_periods(std::string("A\0\0\0", 4));
  EXPECT_THAT(column.Try({}), HasSubstr("--max-update-period"));
}

// It has 32 sessions, and room for no more lanes than 4 cohorts of those can take.
std::unique_ptr<Scene> NearlyFullScene(SceneOptions& options) {
  const NamedLimit& limit = *std::ranges::find(kNamedLimits, "scene_bytes", &NamedLimit::name);
  options.limits.scene_bytes = 5 * LeastFor({&Request::Spawn}, 16, limit);
  Request request;
  (*request.scene.mutable_rigs())["rig"] = request.rig;
  request.Spawn(32);
  std::unique_ptr<Scene> scene = MakeScene(request.scene, options);
  EXPECT_THAT(Step(*scene, request.tick).problems(), IsEmpty());
  return scene;
}

TEST(EngineLimitsTest, APeriodWhoseEmptyLanesWouldNotFitIsRefusedUntilAnotherIsGivenUp) {
  SceneOptions options;
  const std::unique_ptr<Scene> scene = NearlyFullScene(options);
  const v1::Frame frame = Step(*scene, R"({"updates": [{"id": 9, "update_period": 2},
      {"id": 3, "update_period": 3}, {"id": 20, "update_period": 3}]})");
  ASSERT_THAT(Places(frame.problems()), ElementsAre("limit-exceeded @ update_period"));
  EXPECT_EQ(frame.problems(0).session(), 9);
  EXPECT_THAT(frame.problems(0).message(), HasSubstr("--max-scene-bytes"));

  const std::string snapshot = scene->Snapshot().value();
  const std::unique_ptr<Scene> copy = Scene::Restore(snapshot, options).value();
  for (const char* tick :
       {"{}", R"({"despawn": [3], "updates": [{"id": 9, "update_period": 2}]})"}) {
    EXPECT_EQ(Bits(Step(*scene, tick)), Bits(Step(*copy, tick)));
  }
  EXPECT_THAT(
      Step(*scene, R"({"despawn": [20], "updates": [{"id": 9, "update_period": 2}]})").problems(),
      IsEmpty());

  options.limits.scene_bytes -= 1;
  EXPECT_THAT(std::string(Scene::Restore(snapshot, options).status().message()),
              HasSubstr("--max-scene-bytes"));
}

TEST(EngineLimitsTest, AnimationIsWork) {
  const NamedLimit& limit = *std::ranges::find(kNamedLimits, "tick_work", &NamedLimit::name);
  const auto with_layers = [](Request& r, uint64_t layers) {
    r.rig = With(r.rig, R"({"clips": [{"name": "clip", "tracks": [
        {"bone": "j1", "rotation": {"times": [0], "values": [1, 0, 0, 1]}}]}]})");
    for (uint64_t i = 0; i < layers; ++i) AnimatorOf(r).add_layers()->set_name(Numbered(i));
  };
  const auto unmoved = [&](Request& r, uint64_t layers) {
    with_layers(r, layers);
    r.rig.mutable_clips(0)->clear_tracks();
  };
  // One track, in 16 lanes of 5 layers that can each be fading among 6 clips.
  EXPECT_EQ(LeastFor({with_layers}, 4, limit) - LeastFor({unmoved}, 4, limit), 16 * 5 * 6);
}

TEST(EngineLimitsTest, ALongSharedUpdateForManyRowsIsRefusedBeforeItIsWritten) {
  Request request;
  request.AddSet();
  request.Spawn(1);
  v1::Block& block = *request.tick.add_blocks();
  for (int i = 0; i < 100'000; ++i) {
    block.mutable_ids()->append(request.tick.blocks(0).ids());
    v1::Control& control = *block.mutable_shared()->add_controls();
    control.set_set("set1");
    control.set_reset(true);
    if (kSanitized && i == 1000) break;
  }
  EXPECT_THAT(request.Try(kSanitized ? Limits{.tick_work = 1'000'000} : Limits()),
              AllOf(HasSubstr("blocks[1]"), HasSubstr("--max-tick-work")));
}

TEST(EngineLimitsTest, RaysPastTheirWorkAreRefusedAndThoseBeforeAreAnswered) {
  Request request;
  request.AddHitboxes(10);
  (*request.scene.mutable_rigs())["rig"] = request.rig;
  request.Spawn(100);  // All in one place.
  for (int i = 0; i < 4; ++i) request.AddRay();
  const v1::Frame frame =
      Step(*MakeScene(request.scene, {.limits = {.ray_work = 2500}}), request.tick);
  EXPECT_THAT(Places(frame.problems()), ElementsAre("limit-exceeded @ rays[2]"));
  std::vector<v1::RayResult::Outcome> outcomes;
  for (const v1::RayResult& result : frame.rays()) outcomes.push_back(result.outcome());
  EXPECT_THAT(outcomes, ElementsAre(v1::RayResult::HITBOX, v1::RayResult::HITBOX,
                                    v1::RayResult::REFUSED, v1::RayResult::REFUSED));
}

TEST(EngineLimitsTest, AWideSphereCountsTheTrianglesUnderIt) {
  const auto sweep = [](double radius) {
    Request request;
    v1::Ground::HeightField& field = *request.scene.mutable_ground()->add_height_fields();
    field.set_columns(41);
    field.mutable_heights()->Resize(41 * 41, 0);
    request.AddRay().set_radius(radius);
    request.tick.mutable_rays(0)->set_blocked_by_ground(true);
    return request.Try({.ray_work = 1000});
  };
  EXPECT_EQ(sweep(0.5), "");
  EXPECT_THAT(sweep(50), HasSubstr("--max-ray-work"));
}

}  // namespace limits_test
}  // namespace sinew::test
