// The crowd as real scenes have it, each way beside the plain one.
#include <algorithm>
#include <random>

#include "absl/strings/str_cat.h"
#include "tests/benchmarks/scenes.h"

namespace sinew::bench {
namespace {

// A crowd whose sessions leave at random. A newcomer takes the leaver's row of the columns.
class Turnover {
 public:
  Turnover(const Body& body, const std::vector<Character>& characters, size_t each_tick)
      : stepper_(StartCrowd(body, characters)),
        ids_(IdsFrom(1, characters.size())),
        next_id_(characters.size() + 1),
        newcomers_(each_tick) {
    v1::Tick& tick = stepper_->tick;
    *tick.add_blocks() = SpawnBlock(body, std::span(characters).first(each_tick), newcomers_);
    tick.mutable_blocks()->SwapElements(0, 1);
  }

  void Step() {
    v1::Tick& tick = stepper_->tick;
    tick.clear_despawn();
    const uint64_t first_new = next_id_;
    for (uint64_t& newcomer : newcomers_) {
      size_t row = random_() % ids_.size();
      while (ids_[row] >= first_new) row = random_() % ids_.size();
      tick.add_despawn(ids_[row]);
      ids_[row] = newcomer = next_id_++;
    }
    tick.mutable_blocks(0)->set_ids(BytesOf(newcomers_));
    tick.mutable_blocks(1)->set_ids(BytesOf(ids_));
    stepper_->Step();
  }

 private:
  std::shared_ptr<Stepper> stepper_;
  std::vector<uint64_t> ids_;
  uint64_t next_id_;
  std::vector<uint64_t> newcomers_;
  std::mt19937 random_{4};
};

Work AfterChurn(const Body& body, const std::vector<Character>& characters) {
  const std::shared_ptr<Stepper> stepper = StartCrowd(body, characters);
  Churn(body, characters, *stepper);
  return TicksOf(stepper);
}

// One in a hundred is replaced on every tick.
Work DuringChurn(const Body& body, const std::vector<Character>& characters) {
  const auto turnover =
      std::make_shared<Turnover>(body, characters, (characters.size() + 99) / 100);
  return {[turnover] { turnover->Step(); }, static_cast<double>(characters.size())};
}

// Neighbouring ids have different rigs, and one block brings the targets of all.
Work TwentyRigs(const Body& body, const std::vector<Character>& characters) {
  constexpr unsigned kRigs = 20;
  v1::Scene description = SceneOf({}, v1::Output::ALL);
  description.clear_rigs();
  v1::Tick spawns;
  for (unsigned rig = 0; rig < kRigs; ++rig) {
    const Body variant = FullBody(rig);
    std::vector<Character> members;
    std::vector<uint64_t> ids;
    for (size_t i = rig; i < characters.size(); i += kRigs) {
      members.push_back(characters[i]);
      ids.push_back(i + 1);
    }
    if (ids.empty()) break;
    v1::Block& block = *spawns.add_blocks();
    block = SpawnBlock(variant, members, ids);
    block.set_spawn(absl::StrCat("rig ", rig));
    (*description.mutable_rigs())[block.spawn()] = RigOf(variant);
  }
  const auto stepper = std::make_shared<Stepper>(description);
  stepper->Step(spawns);
  *stepper->tick.add_blocks() = StreamBlock(body, characters, IdsFrom(1, characters.size()));
  return TicksOf(stepper);
}

Work HalfGated(const Body& body, std::vector<Character> characters) {
  std::mt19937 random(5);
  for (Character& character : characters) {
    if (random() % 2 == 0) character.gates = {};
  }
  return TicksOf(StartCrowd(body, characters));
}

// Each session gets one of `periods` at random, and all are still sent targets on every tick. A
// pass is as many ticks as the longest period, and its time is divided by the updates that it
// makes.
Work WithPeriods(const Body& body, const std::vector<Character>& characters,
                 const std::vector<uint32_t>& periods) {
  const uint32_t ticks = std::ranges::max(periods);
  std::mt19937 random(6);
  std::vector<uint32_t> chosen(characters.size());
  double updates = 0;
  for (uint32_t& period : chosen) {
    period = periods[random() % periods.size()];
    updates += 1.0 * ticks / period;
  }
  const std::shared_ptr<Stepper> stepper = StartCrowd(body, characters);
  v1::Tick change = stepper->tick;
  change.mutable_blocks(0)->set_update_periods(BytesOf(chosen));
  stepper->Step(change);
  const auto pass = [stepper, ticks] {
    for (uint32_t tick = 0; tick < ticks; ++tick) stepper->Step();
  };
  return {pass, updates};
}

Works UntidyWorks(int count) {
  const Body body = FullBody();
  const std::vector<Character> characters = RandomCharacters(body, count);
  Work every_4th = WithPeriods(body, characters, {4});
  every_4th.characters *= 4;  // For each session and tick, due or not.
  return {{"untidy/plain", TicksOf(StartCrowd(body, characters))},
          {"untidy/after_churn", AfterChurn(body, characters)},
          {"untidy/during_churn", DuringChurn(body, characters)},
          {"untidy/20_rigs", TwentyRigs(body, characters)},
          {"untidy/half_gated", HalfGated(body, characters)},
          {"untidy/mixed_detail", WithPeriods(body, characters, {1, 2, 4})},
          {"untidy/every_4th", every_4th}};
}

void ConcludeUntidy(Summary& summary) {
  for (const std::string way :
       {"after_churn", "during_churn", "20_rigs", "mixed_detail", "half_gated"}) {
    summary.AddRatio(way + "_vs_plain", "untidy/" + way, "untidy/plain");
  }
  summary.AddRatio("every_4th_vs_full", "untidy/every_4th", "untidy/plain");
}

}  // namespace

const Suite kUntidySuite = {"untidy", UntidyWorks, ConcludeUntidy, 4};

}  // namespace sinew::bench
