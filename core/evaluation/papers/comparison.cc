#include "core/evaluation/papers/comparison.h"

#include <algorithm>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "core/evaluation/plot.h"
#include "core/evaluation/table.h"

namespace earmark::papers {
namespace {

using BySystem = Eers::value_type;

Cell Beside(double ours, double published) {
  return {.text = std::format("{:.1f}", ours),
          .aside = published == 0 ? "" : std::format("{:.1f}", published)};
}

std::string Section(std::string_view heading, const Table& table) {
  return std::format("### {}\n\n{}\n", heading, table.AsMarkdown());
}

Table SystemsTable() {
  Table table{.rows = {{{"EER, %"}}}};
  for (const System& system : kSystems) table.rows.front().emplace_back(std::string(system.name));
  return table;
}

void AddRow(Table& table, std::string name, const BySystem& ours, const BySystem& published) {
  table.rows.push_back({{std::move(name)}});
  table.rows.back().append_range(std::views::zip_transform(Beside, ours, published));
}

// Over the conditions and both sexes.
BySystem Mean(std::ranges::sized_range auto&& conditions) {
  const auto count = static_cast<double>(std::ranges::size(conditions) * kSexes.size());
  BySystem mean{};
  for (const BySystem& eers : conditions | std::views::join) {
    for (auto [sum, eer] : std::views::zip(mean, eers)) sum += eer / count;
  }
  return mean;
}

Table Overview(const VerificationTables& ours, const VerificationTables& paper) {
  Table table = SystemsTable();
  const auto add = [&](const char* name, auto part) {
    AddRow(table, name, Mean(part(ours)), Mean(part(paper)));
  };
  add("no noise", [](const auto& tables) { return std::span(&tables.clean, 1); });
  add("noisy test", [](const auto& tables) { return std::span(tables.clean_enrolment); });
  add("noise on both sides", [](const auto& tables) { return std::span(tables.noisy_enrolment); });
  add("heterogeneous", [](const auto& tables) { return std::span(&tables.heterogeneous, 1); });
  return table;
}

Table ByCondition(std::span<const Eers> ours, std::span<const Eers> paper, std::size_t sex) {
  Table table = SystemsTable();
  for (const auto& [condition, our_eers, paper_eers] :
       std::views::zip(std::views::cartesian_product(kNoises, kSnrsDb), ours, paper)) {
    const auto& [noise, snr_db] = condition;
    AddRow(table, std::format("{}, {} dB", noise.name, snr_db), our_eers[sex], paper_eers[sex]);
  }
  return table;
}

Plot AgainstSnr(std::string title, std::span<const Eers> conditions, std::size_t systems) {
  Plot plot{.title = std::move(title),
            .x = {.title = "SNR, dB", .ticks = {std::from_range, kSnrsDb}}};
  for (std::size_t system = 0; system < systems; ++system) {
    std::vector<Point> points;
    for (const auto& [i, snr_db] : std::views::enumerate(kSnrsDb)) {
      points.emplace_back(snr_db,
                          Mean(conditions.subspan(i) | std::views::stride(kSnrsDb.size()))[system]);
    }
    plot.series.emplace_back(std::string(kSystems[system].name), points, points);
  }
  return plot;
}

}  // namespace

std::string AsMarkdown(const VerificationTables& tables) {
  const VerificationTables paper = PublishedVerification();
  std::string text =
      Section("I-MAP and Kabsch: means over noises, SNRs and sexes", Overview(tables, paper));
  int number = 0;
  for (const auto& [enrolment, part] : {std::pair("clean", &VerificationTables::clean_enrolment),
                                        std::pair("noisy", &VerificationTables::noisy_enrolment)}) {
    for (const auto& [sex, name] : std::views::enumerate(kSexes)) {
      text += Section(
          std::format("I-MAP and Kabsch, table {}: {}, {} enrolment", ++number, name, enrolment),
          ByCondition(tables.*part, paper.*part, sex));
    }
  }
  Table heterogeneous = SystemsTable();
  for (const auto& [sex, name] : std::views::enumerate(kSexes)) {
    AddRow(heterogeneous, std::string(name), tables.heterogeneous[sex], paper.heterogeneous[sex]);
  }
  return text + Section("I-MAP and Kabsch, table 5: heterogeneous", heterogeneous);
}

std::string AsMarkdown(const IdentificationTables& tables) {
  std::string text;
  for (const bool noisy : {false, true}) {
    Table table{
        .rows = {{{std::format("% right of {} tests, {} speakers", tables.tests, tables.speakers)},
                  {"clean"},
                  {"15 dB"},
                  {"8 dB"}}}};
    for (const IdentificationRow& row : tables.rows) {
      if (row.noisy_enrolment != noisy) continue;
      table.rows.push_back({{std::string(NameOf(row.method))}});
      table.rows.back().append_range(
          std::views::zip_transform(Beside, row.percent_right, row.paper_percent_right));
    }
    text += Section(noisy ? "Model combination, table 2: noisy enrolment"
                          : "Model combination, table 1: clean enrolment",
                    table);
  }
  return text;
}

std::string AsSvg(const VerificationTables& tables) {
  std::array plots{
      AgainstSnr("Earmark", tables.clean_enrolment, kSystems.size()),
      AgainstSnr("The paper", PublishedVerification().clean_enrolment, kPublishedSystems)};
  double highest = 0;
  for (const Series& series : plots | std::views::transform(&Plot::series) | std::views::join) {
    highest = std::max(highest, std::ranges::max(series.line, {}, &Point::y).y);
  }
  for (Plot& plot : plots) plot.y = Axis::Linear("Equal error rate, %", 0, highest);
  return DrawSvg(plots);
}

}  // namespace earmark::papers
