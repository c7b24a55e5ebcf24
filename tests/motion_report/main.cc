// sinew-motion FOLDER [PART OF A GAIT'S NAME]
//
// Prints what the judge of motion measures of the captures, of every gait on every course, of the
// elbow's model and of the avatar, and writes a film strip of each motion into the folder.
#include <exception>
#include <filesystem>
#include <iostream>
#include <optional>
#include <set>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "tests/support/motion/arms.h"
#include "tests/support/motion/captures.h"
#include "tests/support/motion/film_strip.h"
#include "tests/support/motion/gaits.h"
#include "tests/support/motion/vr_player.h"

namespace sinew::test {
namespace {

void PrintHeading(const std::string& title) {
  absl::PrintF("\n%-52s", title);
  for (const NamedMeasure& measure : kNamedMeasures) absl::PrintF(" %13s", measure.name);
  absl::PrintF("\n");
}

void PrintRow(const std::string& name, const Measures& measures,
              const std::vector<std::string>& faults = {}) {
  absl::PrintF("%-52s", name);
  for (const NamedMeasure& measure : kNamedMeasures)
    absl::PrintF(" %13.1f", measures.*measure.value);
  absl::PrintF("  %s\n", absl::StrJoin(faults, "; "));
}

void Film(const Motion& motion, const std::string& title, const std::filesystem::path& folder) {
  WriteFilmStrip(motion, title,
                 folder / (absl::StrReplaceAll(title, {{", ", "-"}, {" ", "_"}}) + ".svg"));
}

void ReportCaptures() {
  PrintHeading("the worst of the captures");
  for (const CaptureKind& kind : CaptureKinds()) {
    Measures worst = MeasureCapture(kind.captures.front());
    for (const std::string& name : kind.captures) worst = WorseOf(worst, MeasureCapture(name));
    PrintRow(absl::StrFormat("%s (%d)", kind.name, kind.captures.size()), worst);
    PrintRow("  the limit", *kind.limits);
  }
  absl::PrintF("\nthe elbow's error, in cm: mean, 95th percentile\n");
  for (const bool fitted : {false, true}) {
    for (const bool rotations : {false, true}) {
      const ElbowError error =
          MeasureElbowError(fitted ? FittedCaptures() : HeldOutCaptures(), rotations);
      absl::PrintF("%s, %s: %.1f, %.1f\n", fitted ? "fitted" : "held out",
                   rotations ? "positions and rotations" : "positions", error.mean,
                   error.percentile_95);
    }
  }
}

void ReportGait(const Gait& gait, const std::filesystem::path& folder) {
  PrintHeading(absl::StrFormat("%s, %.2f m/s", gait.Name(), gait.speed));
  PrintRow("the clip alone", gait.own, Faults(gait.own, *gait.limits));
  for (const Course& course : Courses()) {
    for (const bool lock : {false, true}) {
      const Motion motion = Travel(gait, course, {.lock = lock});
      const Measures measures = Measure(motion);
      const std::string name = course.name + (lock ? ", locked" : "");
      PrintRow(name, measures, Faults(measures, LimitsFor(gait, course)));
      Film(motion, gait.Name() + ", " + name, folder);
    }
  }
}

void FilmReach(const Gait& gait, const std::filesystem::path& folder) {
  v1::Rig rig = gait.rig;
  rig.add_sets()->add_solvers()->mutable_humanoid();
  Film(SweepReach(rig, Side::kRight, {.seconds = 10, .state = gait.clip}), gait.body + ", reach",
       folder);
}

// The means are over frames. Slide is over the captures that stay on their feet and do not run.
void ReportAvatar(const std::filesystem::path& folder) {
  for (const size_t points : {3, 5, 6, 10}) {
    PrintHeading(absl::StrFormat("an avatar from %d points: error in cm", points));
    for (const bool fitted : {true, false}) {
      struct Mean {
        void Add(double value, double frames) {
          mean += (value - mean) * frames / (count += frames);
        }

        double mean = 0;
        double count = 0;
      };
      Mean error;
      Mean slide;
      Mean real_slide;
      for (const std::string& name : fitted ? AvatarFittedCaptures() : AvatarHeldOutCaptures()) {
        const Likeness found = Rebuild(name, points);
        const Measures measures = Measure(found.avatar.motion);
        PrintRow(absl::StrFormat("%-30s %4.1f", name, found.error), measures);
        const auto frames = static_cast<double>(found.real.poses.size());
        error.Add(found.error, frames);
        if (!name.starts_with("C") && !name.starts_with("A8") && !name.starts_with("A11")) {
          slide.Add(measures.slide, frames);
          real_slide.Add(Measure(found.real).slide, frames);
        }
        if (points != 3) continue;
        Film(found.real, name + ", captured", folder);
        Film(found.avatar.motion, name + ", avatar", folder);
      }
      absl::PrintF("%s, %.0f frames: error %.1f cm, slide %.1f cm/s, the person's %.1f\n",
                   fitted ? "fitted" : "held out", error.count, error.mean, slide.mean,
                   real_slide.mean);
    }
  }
}

void Report(const std::filesystem::path& folder, const std::string& chosen) {
  std::filesystem::create_directories(folder);
  if (chosen.empty() && HasCaptures()) ReportCaptures();
  if ((chosen.empty() || chosen == "avatar") && HasCaptures()) ReportAvatar(folder);
  std::set<std::string> bodies;
  for (const Gait& gait : Gaits()) {
    if (!absl::StrContains(gait.Name(), chosen)) continue;
    ReportGait(gait, folder);
    if (bodies.insert(gait.body).second) FilmReach(gait, folder);
  }
  if (!HasPublicBodies()) absl::PrintF("\nSKIPPED: the public models and captures are absent\n");
}

}  // namespace
}  // namespace sinew::test

int main(int argc, char** argv) try {
  if (argc < 2 || argc > 3) {
    std::cerr << "usage: sinew-motion FOLDER [PART OF A GAIT'S NAME]\n";
    return 2;
  }
  sinew::test::Report(argv[1], argc > 2 ? argv[2] : "");
} catch (const std::exception& error) {
  std::cerr << "sinew-motion: " << error.what() << "\n";
  return 1;
}
