// sinew-retargeting FOLDER [THREE_SCRIPT]
//
// Plays every public clip on every public body, and prints its limb error, its foot slide and the
// faults that the judge of motion finds in it but not in its source. With the bundled script, it
// prints the same for three.js. For each clip, the folder gets a page of film strips.
#include <exception>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <stdexcept>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tests/support/messages.h"
#include "tests/support/motion/film_strip.h"
#include "tests/support/paths.h"
#include "tests/support/process.h"
#include "tests/support/retargeting/pairs.h"
#include "tools/importers/json/message_writer.h"

namespace sinew::test {
namespace {

struct Score {
  double limbs;
  double slide;
  std::vector<std::string> faults;
};

Score ScoreOf(const Motion& own, const Motion& copy, const SourceClip& source) {
  const Measures measures = Measure(copy);
  return {MeasureLimbError(own, copy).mean, measures.slide,
          NewFaults(Measure(own), measures, *source.limits)};
}

// The model, with the clip that three.js makes for it.
v1::Rig ByThree(const std::string& script, const v1::Rig& source, v1::Rig model) {
  model.clear_clips();
  const ProcessResult result =
      RunProcess({"node", script},
                 {.input = absl::StrCat("[", ToJson(source, JsonLayout::kIndented).value(), ",",
                                        ToJson(model, JsonLayout::kIndented).value(), "]")});
  if (result.exit_code != 0) throw std::runtime_error(result.err);
  *model.add_clips() = FromJson<v1::Clip>(result.out);
  return model;
}

void PrintSummary(const char* who, std::vector<Score> scores) {
  const auto median_and_worst = [&](double Score::* figure) {
    std::ranges::sort(scores, {}, figure);
    return absl::StrFormat("%.1f, at worst %.1f", scores[scores.size() / 2].*figure,
                           scores.back().*figure);
  };
  absl::PrintF("%s, medians: limbs %s; slide %s; %d of %d pass\n", who,
               median_and_worst(&Score::limbs), median_and_worst(&Score::slide),
               std::ranges::count(scores, std::vector<std::string>(), &Score::faults),
               scores.size());
}

void ReportClip(const SourceClip& source, const std::filesystem::path& folder,
                const std::string& script) {
  const Motion own = PlaySource(source);
  const v1::Rig own_rig = ImportPair(AssetPath(source.file), source).rig;
  absl::PrintF("\n%-20s %6s %6s %16s %6s\n%-20s %6s %6.1f\n", source.name, "limbs", "slide",
               "three.js: limbs", "slide", "the source", "", Measure(own).slide);
  const std::string stem = absl::StrReplaceAll(source.name, {{" ", "_"}});
  std::ofstream page(folder / (stem + ".html"));
  const auto film = [&](const Motion& motion, const std::string& body) {
    const std::string file = absl::StrCat(stem, "-", body, ".svg");
    WriteFilmStrip(motion, absl::StrCat(source.name, ": ", body), folder / file, 6);
    page << "<img src='" << file << "'>\n";
  };

  std::vector<Score> ours;
  std::vector<Score> theirs;
  for (const std::string& model : TargetModels()) {
    if (model == AssetPath(source.file)) continue;
    const std::string body =
        absl::StrReplaceAll(std::filesystem::path(model).stem().string(), {{"builtin:", ""}})
            .substr(0, 20);
    const v1::Rig rig = ImportPair(model, source).rig;
    const Motion copy = PlayCopy(rig, source);
    if (ours.empty()) film(FacingAs(own, copy), "source");
    film(copy, body);
    ours.push_back(ScoreOf(own, copy, source));
    absl::PrintF("%-20s %6.1f %6.1f", body, ours.back().limbs, ours.back().slide);
    if (!script.empty()) {
      theirs.push_back(ScoreOf(own, PlayCopy(ByThree(script, own_rig, rig), source), source));
      absl::PrintF(" %16.1f %6.1f", theirs.back().limbs, theirs.back().slide);
    }
    absl::PrintF("  %s\n", absl::StrJoin(ours.back().faults, "; "));
  }
  PrintSummary("Sinew", ours);
  if (!script.empty()) PrintSummary("three.js", theirs);
}

}  // namespace
}  // namespace sinew::test

int main(int argc, char** argv) try {
  if (argc < 2 || argc > 3) {
    std::cerr << "usage: sinew-retargeting FOLDER [THREE_SCRIPT]\n";
    return 2;
  }
  if (!std::filesystem::exists(sinew::AssetPath())) {
    std::cout << "SKIPPED: the public models and captures are absent\n";
    return 0;
  }
  std::filesystem::create_directories(argv[1]);
  std::cout << "Limb error is in degrees, and slide in cm/s. Sinew's new faults come last.\n";
  for (const sinew::test::SourceClip& source : sinew::test::SourceClips()) {
    sinew::test::ReportClip(source, argv[1], argc > 2 ? argv[2] : "");
  }
} catch (const std::exception& error) {
  std::cerr << "sinew-retargeting: " << error.what() << "\n";
  return 1;
}
