#include "core/evaluation/report.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include "core/evaluation/plot.h"
#include "core/evaluation/summary.h"

namespace earmark {
namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Earmark evaluation</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #24292f; background: white;
       max-width: 1090px; margin: 2em auto; padding: 0 1em }
h2 { margin: 1.6em 0 0.3em }
p { max-width: 52em; overflow-wrap: anywhere }
svg { max-width: 100% }
.plots { display: flex; flex-wrap: wrap; gap: 12px 0; align-items: start }
.wide { overflow-x: auto }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th, td { padding: 4px 10px; text-align: right; vertical-align: top; white-space: nowrap;
         line-height: 1.3 }
th { background: #f3f5f7 }
.name { text-align: left }
.first { border-top: 1px solid #d0d7de }
small { display: block; color: #656d76; font-size: 11px; font-weight: normal }
</style>
<h1>Earmark evaluation</h1>
)";

double Percent(const Result& result, Measure measure) {
  return 100 * result.estimates[measure].value;
}

// A measure against SNR in one noise, or its mean over all noises if none is named.
Plot AgainstSnr(const Evaluation& evaluation, Measure measure, const std::string& label,
                const std::string& noise = "") {
  const auto [lowest_db, highest_db] = std::ranges::minmax(evaluation.plan.snrs_db);
  Plot plot{.title = noise.empty() ? label : noise,
            .x = Axis::Linear("SNR, dB", lowest_db, highest_db)};
  for (const Method method : evaluation.plan.methods) {
    std::map<double, std::vector<double>> by_snr;
    for (const Result& result : evaluation.results) {
      if (result.method == method && result.snr_db && (noise.empty() || result.noise == noise)) {
        by_snr[*result.snr_db].push_back(Percent(result, measure));
      }
    }
    std::vector<Point> points;
    points.reserve(by_snr.size());
    for (const auto& [snr_db, values] : by_snr) {
      points.emplace_back(
          snr_db, std::reduce(values.begin(), values.end()) / static_cast<double>(values.size()));
    }
    plot.series.emplace_back(std::string(NameOf(method)), points, points);
  }
  // Plots of one measure share a scale.
  const auto percent = [&](const Result& result) { return Percent(result, measure); };
  plot.y = Axis::Linear(label + ", %", 0,
                        std::ranges::max(evaluation.results | std::views::transform(percent)));
  return plot;
}

std::vector<Plot> SnrPlots(const Evaluation& evaluation) {
  std::set<std::string> noises;
  for (const Result& result : evaluation.results) {
    if (result.snr_db) noises.insert(result.noise);
  }
  if (noises.empty()) return {};
  std::vector plots{AgainstSnr(evaluation, kEer, "Equal error rate"),
                    AgainstSnr(evaluation, kFalseAccepts, "False accepts"),
                    AgainstSnr(evaluation, kFalseRejects, "False rejects")};
  if (noises.size() == 1) return plots;
  for (const std::string& noise : noises) {
    plots.push_back(AgainstSnr(evaluation, kEer, "Equal error rate", noise));
  }
  return plots;
}

std::vector<Plot> DetPlots(const Evaluation& evaluation) {
  std::vector<Plot> plots;
  for (const Result& result : evaluation.results) {
    if (result.det_curve.empty()) continue;
    if (result.method == evaluation.plan.methods.front()) {
      plots.emplace_back(result.condition, Axis::Probit("False accepts, %"),
                         Axis::Probit("False rejects, %"));
    }
    Series& series = plots.back().series.emplace_back(std::string(NameOf(result.method)));
    for (const ErrorRates& errors : result.det_curve) {
      series.line.emplace_back(100 * errors.false_accepts, 100 * errors.false_rejects);
    }
    series.dots.emplace_back(Percent(result, kFalseAccepts), Percent(result, kFalseRejects));
  }
  return plots;
}

std::string Paragraph(std::span<const std::string> lines) {
  if (lines.empty()) return "";
  std::string html = "<p>";
  for (const std::string& line : lines) html += EscapeMarkup(line) + "<br>\n";
  return html + "</p>\n";
}

std::string Section(std::string_view heading, std::string_view guide, std::span<const Plot> plots) {
  if (plots.empty()) return "";
  std::string html = std::format("<h2>{}</h2>\n<p>{}</p>\n<div class=plots>\n", heading, guide);
  for (const Plot& plot : plots) html += DrawSvg({&plot, 1});
  return html + "</div>\n";
}

}  // namespace

std::string AsHtml(const Evaluation& evaluation) {
  return std::string(kHead) + Paragraph(Describe(evaluation)) + "<div class=wide>" +
         ResultsTable(evaluation).AsHtml() + "</div>\n" + Paragraph(ExplainUnscored(evaluation)) +
         Section(
             "Errors against SNR",
             "The first three plots are means over the noises. False accepts and rejects are those "
             "of the server's own decisions.",
             SnrPlots(evaluation)) +
         Section("DET curves",
                 "The trade between the two errors as one threshold moves; lower left is better. "
                 "A dot marks the server's own decisions. It can lie off its curve, since each "
                 "trial has a threshold for its own conditions.",
                 DetPlots(evaluation));
}

}  // namespace earmark
