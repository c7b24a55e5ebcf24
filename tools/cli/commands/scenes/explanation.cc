#include "tools/cli/commands/scenes/explanation.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "solvers/format/quote.h"
#include "tools/importers/refusal.h"

namespace sinew::cli {
namespace {

// Like Printable, but quotes and backslashes alone are no reason to quote it.
std::string PrintableSentence(const std::string& text) {
  std::string rest = text;
  std::erase_if(rest, [](char byte) { return byte == '"' || byte == '\\'; });
  return Printable(rest) == rest ? text : Printable(text);
}

// OUT_OF_REACH as "out of reach".
std::string EnumInWords(const std::string& name) {
  std::string words = name.empty() ? "unknown" : absl::AsciiStrToLower(name);
  std::ranges::replace(words, '_', ' ');
  return words;
}

// Only 0 and 1 are printed as 0 and 1.
std::string WeightText(float weight) {
  const std::string text = absl::StrFormat("%.3g", weight);
  return text == "1" && weight < 1 ? "0.999" : text;
}

bool IsHolder(const v1::ProcessorDiagnostics& processor, const v1::SetDiagnostics& set) {
  return processor.name() == set.held_by() && processor.running() == 0 &&
         processor.state() == v1::ProcessorDiagnostics::EVALUATED;
}

std::string WhyAtZero(const v1::SetDiagnostics& set) {
  const auto holds = [&](const auto& processor) { return IsHolder(processor, set); };
  const auto holder = std::ranges::find_if(set.processors(), holds);
  if (holder == set.processors().end()) {
    if (set.held_by() == "inactive") return "it is switched off";
    if (set.held_by() == "set weight") return "its own weight is 0";
    if (set.held_by() == "global weight") return "the session's global weight is 0";
    return "held at 0 by " + Quoted(set.held_by());
  }
  // A label is what must be so, and alone it would read as what is so.
  const bool named = holder->name() != holder->label();
  return absl::StrCat("held at 0", named ? " by " + Quoted(holder->name()) : "", ": it needs ",
                      Quoted(holder->label()), ", which does not hold");
}

std::string SetHeading(const v1::SetDiagnostics& set) {
  const float applied = set.applied_weight();
  const char* state = applied == 0 ? "off" : "acting";
  if (applied != set.final_weight())
    state = applied < set.final_weight() ? "fading in" : "fading out";
  return absl::StrFormat("  set %s: %s%s\n    final weight %s, applied %s\n", Quoted(set.name()),
                         state, set.held_by().empty() ? "" : "; " + WhyAtZero(set),
                         WeightText(set.final_weight()), WeightText(applied));
}

// The names come last, where any length or script leaves the columns straight.
std::string ProcessorTable(const v1::SetDiagnostics& set) {
  if (set.processors().empty()) return "";
  std::string table = "      state       result  running  processor\n";
  for (const v1::ProcessorDiagnostics& processor : set.processors()) {
    const bool named = processor.name() != processor.label();
    absl::StrAppendFormat(
        &table, "    %c %-9s %8s %8s  %s%s\n", IsHolder(processor, set) ? '>' : ' ',
        EnumInWords(v1::ProcessorDiagnostics::State_Name(processor.state())),
        processor.has_result() ? WeightText(processor.result()) : "-",
        WeightText(processor.running()), named ? Quoted(processor.name()) + ": " : "",
        PrintableSentence(processor.label()));
  }
  return table;
}

std::string JointTables(const v1::SolverDiagnostics& solver) {
  std::string hinges;
  std::string slides;
  for (const v1::JointAngle& joint : solver.joint_angles()) {
    if (joint.has_distance()) {
      const float distance = std::abs(joint.distance()) < 5e-5F ? 0 : joint.distance();
      absl::StrAppendFormat(&slides, "     %8.4f  %s\n", distance, Printable(joint.bone()));
    } else {
      const float degrees = std::abs(joint.degrees()) < 0.05F ? 0 : joint.degrees();
      absl::StrAppendFormat(&hinges, "      %7.1f  %s\n", degrees, Printable(joint.bone()));
    }
  }
  return (hinges.empty() ? "" : "      degrees  hinge\n" + hinges) +
         (slides.empty() ? "" : "     distance  slide\n" + slides);
}

std::string SolverLines(const v1::SolverDiagnostics& solver) {
  std::string lines =
      absl::StrFormat("    solver %s: %s, at weight %s\n      %s\n", Quoted(solver.name()),
                      EnumInWords(v1::SolverDiagnostics::Outcome_Name(solver.outcome())),
                      WeightText(solver.applied_weight()), PrintableSentence(solver.status()));
  if (!solver.error().empty()) {
    absl::StrAppend(&lines, "      error: ", PrintableSentence(solver.error()), "\n");
  }
  return lines + JointTables(solver);
}

}  // namespace

std::string Explanation(const v1::SessionResult& session, uint64_t tick) {
  std::string text = absl::StrFormat("session %d, after tick %d\n", session.id(), tick);
  if (session.sets().empty()) text += "  its rig has no sets\n";
  for (const v1::SetDiagnostics& set : session.sets()) {
    absl::StrAppend(&text, SetHeading(set), ProcessorTable(set));
    for (const v1::SolverDiagnostics& solver : set.solvers()) text += SolverLines(solver);
  }
  return text;
}

}  // namespace sinew::cli
