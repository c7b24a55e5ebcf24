#include "tools/load/report/plot.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"

namespace sinew::load {
namespace {

// In pixels.
constexpr double kWidth = 760;
constexpr double kHeight = 440;
constexpr double kLeft = 64;
constexpr double kRight = kWidth - 56;
constexpr double kTop = 64;
constexpr double kBottom = kHeight - 52;

struct Curve {
  const char* name;
  double fraction;
  const char* colour;
};

constexpr auto kCurves = std::to_array<Curve>({{"p99", 0.99, "#d55e00"}, {"p50", 0.5, "#0072b2"}});

std::string Grouped(double number) {
  std::string digits = absl::StrFormat("%.0f", number);
  for (auto i = std::ssize(digits) - 3; i > 0; i -= 3) digits.insert(i, 1, ',');
  return digits;
}

// The least of 1, 2, 5, 10, 20 and so on that is at least `value`.
double RoundStep(double value) {
  const double power = std::pow(10, std::floor(std::log10(std::max(value, 1.0))));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= value) return factor * power;
  }
  return 10 * power;
}

// Characters go across, and milliseconds up, by powers of ten.
class Plot {
 public:
  explicit Plot(const Report& report)
      : report_(report), tick_ms_(1e3 * report.trials.front().period()) {
    // A load that was run twice shows its last run.
    for (const Outcome& trial : report.trials) points_[trial.characters()] = &trial;
    double lowest = tick_ms_;
    double highest = tick_ms_;
    for (const auto& [characters, trial] : points_) {
      lowest = std::min(lowest, Latency(*trial, 0.5));
      highest = std::max(highest, Latency(*trial, 0.99));
    }
    lowest_power_ = static_cast<int>(std::floor(std::log10(lowest)));
    highest_power_ = static_cast<int>(std::floor(std::log10(highest))) + 1;
    const double most = std::max(static_cast<double>(points_.rbegin()->first), 1.0);
    step_ = RoundStep(most / 8);
    steps_ = static_cast<int>(std::ceil(most / step_));
  }

  std::string Draw() {
    svg_ = absl::StrFormat(
        R"(<svg xmlns="http://www.w3.org/2000/svg" width="%1$g" height="%2$g" viewBox="0 0 %1$g %2$g" )"
        R"(font-family="sans-serif" font-size="12" fill="#333">)"
        "\n"
        R"(<rect width="100%%" height="100%%" fill="white"/>)"
        "\n",
        kWidth, kHeight);
    DrawTitles();
    DrawGrid();
    DrawLine(kLeft, Y(tick_ms_), kRight, Y(tick_ms_), R"(stroke="#333" stroke-dasharray="6 4")");
    DrawText(kLeft + 8, Y(tick_ms_) - 6, absl::StrFormat("one tick: %.1f ms", tick_ms_));
    if (report_.capacity && report_.capacity->characters > 0)
      DrawCapacity(report_.capacity->characters);
    double label_y = 0;
    for (const Curve& curve : kCurves) DrawCurve(curve, label_y);
    return svg_ + "</svg>\n";
  }

 private:
  static double Latency(const Outcome& trial, double fraction) {
    return std::max(1e3 * trial.counts.latency.Quantile(fraction), 1e-3);
  }

  double X(double characters) const {
    return std::lerp(kLeft, kRight, characters / (step_ * steps_));
  }

  double Y(double ms) const {
    return std::lerp(kBottom, kTop,
                     (std::log10(ms) - lowest_power_) / (highest_power_ - lowest_power_));
  }

  void DrawTitles() {
    DrawText(kLeft, 24,
             absl::StrFormat("Latency against load at %g Hz", report_.trials.front().rate),
             R"(font-size="16" font-weight="bold")");
    DrawText(kLeft, 44,
             absl::StrFormat("%s; server threads: %d", report_.workload, report_.server.threads()));
    DrawText((kLeft + kRight) / 2, kHeight - 12, "characters", R"(text-anchor="middle")");
    DrawText(-(kTop + kBottom) / 2, 18, "ms from when a tick was due",
             R"svg(text-anchor="middle" transform="rotate(-90)")svg");
    if (std::ranges::any_of(points_,
                            [](const auto& point) { return point.second->TesterBound(); })) {
      DrawText(kRight, kHeight - 12, "hollow: the tester was the bottleneck",
               R"(text-anchor="end")");
    }
  }

  void DrawGrid() {
    constexpr const char* kFaint = R"(stroke="#e4e4e4")";
    for (int i = 0; i <= steps_; ++i) {
      DrawLine(X(i * step_), kTop, X(i * step_), kBottom, kFaint);
      DrawText(X(i * step_), kBottom + 18, Grouped(i * step_), R"(text-anchor="middle")");
    }
    for (int power = lowest_power_; power <= highest_power_; ++power) {
      for (const double factor : {1, 2, 5}) {
        if (power == highest_power_ && factor > 1) break;
        const double ms = factor * std::pow(10, power);
        DrawLine(kLeft, Y(ms), kRight, Y(ms), kFaint);
        DrawText(kLeft - 8, Y(ms) + 4, absl::StrCat(ms), R"(text-anchor="end")");
      }
    }
  }

  void DrawCapacity(uint64_t characters) {
    const double x = X(static_cast<double>(characters));
    const bool left_half = x < (kLeft + kRight) / 2;
    DrawLine(x, kTop, x, kBottom, R"(stroke="#009e73" stroke-width="1.5")");
    DrawText(x + (left_half ? 6 : -6), kBottom - 8,
             "capacity: " + Grouped(static_cast<double>(characters)),
             left_half ? "" : R"(text-anchor="end")");
  }

  // Its label goes below that of the curve before, which is at `label_y`.
  void DrawCurve(const Curve& curve, double& label_y) {
    std::string path;
    std::string dots;
    double x = 0;
    double y = 0;
    for (const auto& [characters, trial] : points_) {
      x = X(static_cast<double>(characters));
      y = Y(Latency(*trial, curve.fraction));
      absl::StrAppendFormat(&path, "%.1f,%.1f ", x, y);
      absl::StrAppendFormat(&dots,
                            R"(<circle cx="%.1f" cy="%.1f" r="3" fill="%s"/>)"
                            "\n",
                            x, y, trial->TesterBound() ? "white" : curve.colour);
    }
    absl::StrAppendFormat(&svg_,
                          R"(<g stroke="%s" stroke-width="2"><polyline fill="none" points="%s"/>)"
                          "\n%s</g>\n",
                          curve.colour, path, dots);
    label_y = std::max(y + 4, label_y + 14);
    DrawText(x + 10, label_y, curve.name,
             absl::StrFormat(R"(fill="%s" font-weight="bold")", curve.colour));
  }

  void DrawLine(double x1, double y1, double x2, double y2, const char* style) {
    absl::StrAppendFormat(&svg_,
                          R"(<line x1="%.1f" y1="%.1f" x2="%.1f" y2="%.1f" %s/>)"
                          "\n",
                          x1, y1, x2, y2, style);
  }

  void DrawText(double x, double y, const std::string& text, const std::string& style = "") {
    absl::StrAppendFormat(
        &svg_,
        R"(<text x="%.1f" y="%.1f" %s>%s</text>)"
        "\n",
        x, y, style, absl::StrReplaceAll(text, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}}));
  }

  const Report& report_;
  const double tick_ms_;
  std::map<uint64_t, const Outcome*> points_;
  int lowest_power_ = 0;
  int highest_power_ = 1;
  double step_ = 1;
  int steps_ = 1;
  std::string svg_;
};

}  // namespace

std::string PlotLatency(const Report& report) { return Plot(report).Draw(); }

}  // namespace sinew::load
