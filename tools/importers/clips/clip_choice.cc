#include "tools/importers/clips/clip_choice.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "solvers/base/names.h"
#include "solvers/format/quote.h"
#include "tools/importers/file.h"

namespace sinew {
namespace {

constexpr const char* kChooseFewer =
    "choose fewer with --clips or none with --no-clips (in a scenario, `clips` or `no_clips`)";

}  // namespace

std::vector<ClipChoice::Chosen> ClipChoice::Choose(std::span<const std::string> own,
                                                   ImportedRig& imported) {
  // Real names first, so that no made-up name takes one.
  std::vector<bool> keeps_own;
  for (const std::string& name : own) {
    keeps_own.push_back(!name.empty() && taken_.insert(name).second);
  }
  // Libraries of motion come as a file for each clip, and call all their clips the same.
  const std::string stem = own.size() == 1 && offered() > 0 ? ClipNameOfFile(imported.file) : "";

  std::vector<Chosen> chosen;
  for (size_t i = 0; i < own.size(); ++i) {
    std::string name = own[i];
    if (!keeps_own[i]) {
      name = !stem.empty() ? stem : absl::StrCat(name.empty() ? "animation" : name, "_", i);
      while (!taken_.insert(name).second) name += '_';
    }
    offered_.push_back(name);
    if (!Wants(name)) continue;
    if (!keeps_own[i] && !own[i].empty()) {
      imported.warnings.push_back(
          WarningAt(code::kRenamed, PlaceInFile(imported.file),
                    absl::StrFormat("another clip is called %s, so this one is %s", Quoted(own[i]),
                                    Quoted(name))));
    }
    chosen.push_back({i, std::move(name)});
  }
  return chosen;
}

void ClipChoice::ChooseAmongWritten(ImportedRig& imported) {
  std::vector<std::string> own;
  for (const v1::Clip& clip : imported.rig.clips()) own.push_back(clip.name());
  std::vector<Chosen> chosen;
  if (offered() > 0) {
    chosen = Choose(own, imported);
  } else {
    offered_ = own;
    taken_.insert(own.begin(), own.end());
    for (size_t i = 0; i < own.size(); ++i) {
      if (Wants(own[i])) chosen.push_back({i, own[i]});
    }
  }
  google::protobuf::RepeatedPtrField<v1::Clip> all;
  all.Swap(imported.rig.mutable_clips());
  for (const auto& [index, name] : chosen) {
    v1::Clip& clip = *imported.rig.add_clips();
    clip = std::move(all[static_cast<int>(index)]);
    clip.set_name(name);
  }
}

absl::Status ClipChoice::Spend(uint64_t keys, const std::string& place) {
  if (keys <= max_keys() - keys_) {
    keys_ += keys;
    return absl::OkStatus();
  }
  return Refusal(
      code::kLimitExceeded, place,
      absl::StrCat("the clips go over the limit clip_keys, of ", max_keys(), "; ", kChooseFewer));
}

absl::Status ClipChoice::Finish(const ImportedRig& imported) const {
  ProblemList problems;
  for (const std::string& name : options_.clips.value_or(std::vector<std::string>())) {
    if (taken_.contains(name)) continue;
    problems.push_back(
        ErrorAt(code::kUnknownClip, PlaceInFile(imported.file),
                absl::StrCat("no clip ", Quoted(name), "; ",
                             offered() == 0 ? "it has none, so export it with its animation"
                                            : MendForUnknown(name, offered_))));
  }
  if (imported.source != RigSource::kRig &&
      std::cmp_greater(imported.rig.clips_size(), Limits().clips)) {
    problems.push_back(
        ErrorAt(code::kLimitExceeded, PlaceInFile(imported.file),
                absl::StrFormat("%d clips are over the limit of %d; %s", imported.rig.clips_size(),
                                Limits().clips, kChooseFewer)));
  }
  return problems.empty() ? absl::OkStatus() : Refusal(problems);
}

bool ClipChoice::Wants(const std::string& name) const {
  return !options_.clips || std::ranges::find(*options_.clips, name) != options_.clips->end();
}

std::string ClipNameOfFile(const std::string& file) {
  return file == "<stdin>" ? "" : StemOf(file);
}

}  // namespace sinew
