#include "tools/load/report/report.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <nlohmann/json.hpp>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "solvers/format/quote.h"

namespace sinew::load {
namespace {

using Json = nlohmann::ordered_json;

constexpr auto kQuantiles = std::to_array<std::pair<const char*, double>>(
    {{"p50", 0.5}, {"p90", 0.9}, {"p99", 0.99}, {"p99.9", 0.999}, {"max", 1}});

constexpr auto kPhases = std::to_array<std::pair<const char*, double ServerUsage::*>>({
    {"queue", &ServerUsage::queue_seconds},
    {"decode", &ServerUsage::decode_seconds},
    {"solve", &ServerUsage::solve_seconds},
    {"encode", &ServerUsage::encode_seconds},
});

double Each(double total, double count) { return count > 0 ? total / count : 0; }
double Milliseconds(const Histogram& times, double fraction) {
  return 1e3 * times.Quantile(fraction);
}
double Cores(const ServerUsage& usage) { return Each(usage.cpu_seconds, usage.wall_seconds); }
double CpuForCharacter(const ServerUsage& usage) {
  return 1e9 * Each(usage.cpu_seconds, usage.characters);
}

double MegabitRate(uint64_t bytes, const Outcome& outcome) {
  return Each(8e-6 * static_cast<double>(bytes), outcome.seconds);
}

std::string Traffic(uint64_t bytes, uint64_t ticks, const Outcome& outcome) {
  return absl::StrFormat(
      "%.1f MB, %.1f Mbit/s, %.0f bytes for each character and tick",
      1e-6 * static_cast<double>(bytes), MegabitRate(bytes, outcome),
      Each(static_cast<double>(bytes), static_cast<double>(ticks * outcome.characters_in_scene)));
}

std::string ServerLines(const std::optional<ServerUsage>& usage) {
  if (!usage) return "server time  not read: give --metrics ADDR\n";
  std::string text = "server time ";
  for (const auto& [name, seconds] : kPhases) {
    absl::StrAppendFormat(&text, " %s %.3f ", name, 1e3 * Each(*usage.*seconds, usage->ticks));
  }
  return text +
         absl::StrFormat(
             "ms for each tick\nserver CPU   %.2f cores, %.0f ns for each character and tick\n",
             Cores(*usage), CpuForCharacter(*usage));
}

std::string PoseLine(uint64_t checked, uint64_t wrong) {
  return absl::StrFormat("poses        %d checked against the embedded engine, %d wrong\n", checked,
                         wrong);
}

Json QuantilesToJson(const Histogram& times) {
  Json json;
  for (const auto& [name, fraction] : kQuantiles) json[name] = Milliseconds(times, fraction);
  return json;
}

Json UsageToJson(const ServerUsage& usage) {
  Json json;
  for (const auto& [name, seconds] : kPhases) {
    json[absl::StrCat(name, "_ms")] = 1e3 * Each(usage.*seconds, usage.ticks);
  }
  json["cores"] = Cores(usage);
  json["cpu_ns_per_character"] = CpuForCharacter(usage);
  return json;
}

Json OutcomeToJson(const Outcome& outcome) {
  const Counts& counts = outcome.counts;
  Json json;
  json["characters"] = outcome.characters();
  json["scenes"] = outcome.scenes;
  json["rate_hz"] = outcome.rate;
  json["seconds"] = outcome.seconds;
  json["kept_up"] = outcome.KeptUp();
  json["ticks"] = counts.latency.count();
  json["missed_ticks"] = counts.missed;
  json["unanswered_ticks"] = counts.unanswered;
  json["latency_ms"] = QuantilesToJson(counts.latency);
  json["sent_bytes"] = counts.sent_bytes;
  json["received_bytes"] = counts.received_bytes;
  json["server"] = outcome.server ? UsageToJson(*outcome.server) : Json();
  json["poses"]["checked"] = outcome.poses.checked;
  json["poses"]["wrong"] = outcome.poses.wrong;
  json["tester"]["bottleneck"] = outcome.TesterBound();
  json["tester"]["lateness_ms"] = QuantilesToJson(counts.lateness);
  json["tester"]["busiest_thread"] = counts.busiest_thread;
  json["notes"] = Caveats(outcome);
  return json;
}

}  // namespace

std::vector<std::string> Caveats(const Outcome& outcome) {
  const Counts& counts = outcome.counts;
  std::vector<std::string> notes;
  if (outcome.TesterBound()) {
    notes.emplace_back(
        "the tester itself is the bottleneck, so the server may be faster than this: give the "
        "tester cores of its own, or more --threads");
  }
  if (outcome.stop_reason == StopReason::kInterrupted)
    notes.emplace_back("a signal cut the run short");
  if (outcome.stop_reason == StopReason::kFellBehind) {
    notes.emplace_back("the server fell behind; unanswered ticks count with their wait so far");
  }
  if (!outcome.poses.obstacle.empty()) {
    notes.push_back("no pose was checked, since this program cannot play the scene: " +
                    Quoted(outcome.poses.obstacle));
  }
  if (constexpr double kNoticeable = 0.1; outcome.poses.gated_off > kNoticeable) {
    notes.push_back(absl::StrFormat(
        "on average %.1f of a character's sets were gated off, and cost next to nothing",
        outcome.poses.gated_off));
  }
  if (outcome.server && outcome.KeptUp()) {
    // The metrics are read up to a tick or two of each scene early or late.
    const auto ours = static_cast<double>(counts.latency.count());
    if (std::abs(outcome.server->ticks - ours) >
        ours / 5 + 3.0 * static_cast<double>(outcome.scenes)) {
      notes.emplace_back(
          "the metrics count other ticks than these: the server has other work, or --metrics names "
          "another");
    }
  }
  return notes;
}

std::string Heading(const Report& report) {
  return absl::StrFormat("workload     %s\nserver       version %s, simd %s, threads %d\n",
                         report.workload, Printable(report.server.version()),
                         Printable(report.server.simd_target()), report.server.threads());
}

std::string Details(const Outcome& outcome) {
  const Counts& counts = outcome.counts;
  const uint64_t ticks = counts.latency.count();
  std::string text =
      absl::StrFormat("load         %d x %d characters at %g Hz for %.1f s\nlatency     ",
                      outcome.scenes, outcome.characters_in_scene, outcome.rate, outcome.seconds);
  for (const auto& [name, fraction] : kQuantiles) {
    absl::StrAppendFormat(&text, " %s %.2f ", name, Milliseconds(counts.latency, fraction));
  }
  absl::StrAppendFormat(&text,
                        "ms, from when a tick was due\n"
                        "ticks        %d, of which %d (%.2f%%) missed their %.2f ms\n",
                        ticks, counts.missed,
                        100 * Each(static_cast<double>(counts.missed), static_cast<double>(ticks)),
                        1e3 * outcome.period());
  absl::StrAppend(
      &text, "sent         ", Traffic(counts.sent_bytes, counts.lateness.count(), outcome),
      "\nreceived     ", Traffic(counts.received_bytes, ticks - counts.unanswered, outcome), "\n",
      ServerLines(outcome.server), PoseLine(outcome.poses.checked, outcome.poses.wrong));
  absl::StrAppendFormat(
      &text, "tester       sent %.2f ms late at p99; its busiest thread ran %.0f%% of the time\n",
      Milliseconds(counts.lateness, 0.99), 100 * counts.busiest_thread);
  for (const std::string& note : Caveats(outcome)) absl::StrAppend(&text, "note: ", note, "\n");
  return text;
}

std::string TableHeader() {
  return "\ncharacters  scenes   p50 ms   p90 ms   p99 ms p99.9 ms  missed  Mbit/s up   down  "
         "cores  kept up\n";
}

std::string TableRow(const Outcome& outcome) {
  const Counts& counts = outcome.counts;
  std::string row = absl::StrFormat("%10d %7d", outcome.characters(), outcome.scenes);
  for (const auto& [name, fraction] : kQuantiles) {
    if (fraction < 1) absl::StrAppendFormat(&row, " %8.2f", Milliseconds(counts.latency, fraction));
  }
  return row +
         absl::StrFormat(" %7d %10.0f %6.0f %6s  %s%s\n", counts.missed,
                         MegabitRate(counts.sent_bytes, outcome),
                         MegabitRate(counts.received_bytes, outcome),
                         outcome.server ? absl::StrFormat("%.2f", Cores(*outcome.server)) : "-",
                         outcome.KeptUp() ? "yes" : "no", outcome.TesterBound() ? " (tester)" : "");
}

std::string Conclusion(const Report& report) {
  PoseCheck poses;
  std::vector<std::string> notes;
  for (const Outcome& trial : report.trials) {
    poses.checked += trial.poses.checked;
    poses.wrong += trial.poses.wrong;
    for (const std::string& note : Caveats(trial)) {
      if (std::ranges::find(notes, note) == notes.end()) notes.push_back(note);
    }
  }
  std::string text = "\n" + PoseLine(poses.checked, poses.wrong);
  if (report.capacity) {
    absl::StrAppendFormat(
        &text, "capacity     %d characters%s\n", report.capacity->characters,
        report.capacity->at_limit ? ", which is the most that could be tried" : "");
  }
  for (const std::string& note : notes) absl::StrAppend(&text, "note: in some runs, ", note, "\n");
  return text;
}

std::string ProgressLine(const Progress& progress) {
  const Counts& counts = progress.counts;
  return absl::StrFormat("%d characters: %.1f of %.1f s, p50 %.2f ms, p99 %.2f ms, %d missed",
                         progress.characters, progress.seconds_done, progress.seconds,
                         Milliseconds(counts.latency, 0.5), Milliseconds(counts.latency, 0.99),
                         counts.missed);
}

std::string ToJsonText(const Report& report) {
  Json json;
  json["workload"] = report.workload;
  json["server"]["version"] = report.server.version();
  json["server"]["simd"] = report.server.simd_target();
  json["server"]["threads"] = report.server.threads();
  json["runs"] = Json::array();
  for (const Outcome& trial : report.trials) json["runs"].push_back(OutcomeToJson(trial));
  if (report.capacity) {
    json["capacity"]["characters"] = report.capacity->characters;
    json["capacity"]["at_limit"] = report.capacity->at_limit;
  }
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace sinew::load
