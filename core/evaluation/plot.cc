#include "core/evaluation/plot.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <numbers>
#include <numeric>
#include <ranges>
#include <string_view>
#include <utility>

#include "core/evaluation/table.h"

namespace earmark {
namespace {

// In pixels. A panel is a square frame with margins for its labels.
constexpr double kFrame = 290;
constexpr double kLeft = 52;
constexpr double kTop = 32;
constexpr double kPanelWidth = kLeft + kFrame + 18;
constexpr double kPanelHeight = kTop + kFrame + 46;
constexpr double kLetterWidth = 6;
constexpr double kLegendRow = 18;

// Okabe and Ito's, which the colour-blind can tell apart.
std::string_view ColourOf(std::size_t series) {
  constexpr std::array kColours{"#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#444444"};
  return kColours[series % kColours.size()];
}

// The inverse of the normal distribution function, by bisection. It is finite even at 0 and 1.
double NormalDeviate(double share) {
  double low = -6;
  double high = 6;
  while (high - low > 1e-6) {
    const double middle = std::midpoint(low, high);
    (std::erfc(-middle / std::numbers::sqrt2) / 2 < share ? low : high) = middle;
  }
  return low;
}

// From the frame's top left corner.
Point Pixel(const Plot& plot, const Point& point) {
  return {.x = kFrame * plot.x.Place(point.x), .y = kFrame * (1 - plot.y.Place(point.y))};
}

std::string Text(const Point& at, std::string_view text, std::string_view attributes) {
  return std::format(R"(<text x="{:.1f}" y="{:.1f}" {}>{}</text>)", at.x, at.y, attributes,
                     EscapeMarkup(text));
}

std::string Line(std::span<const Point> points, std::string_view colour, double width) {
  std::string pixels;
  for (const Point& point : points) pixels += std::format("{:.1f},{:.1f} ", point.x, point.y);
  return std::format(R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="{}"/>)", pixels,
                     colour, width);
}

std::string DrawAxes(const Plot& plot) {
  constexpr std::string_view kGrid = "#dfe3e8";
  constexpr std::string_view kCentred = R"(text-anchor="middle")";
  std::string svg;
  for (const double tick : plot.x.ticks) {
    const double x = kFrame * plot.x.Place(tick);
    svg += Line(std::array{Point{x, 0}, Point{x, kFrame}}, kGrid, 1);
    svg += Text({x, kFrame + 16}, std::format("{:g}", tick), kCentred);
  }
  for (const double tick : plot.y.ticks) {
    const double y = kFrame * (1 - plot.y.Place(tick));
    svg += Line(std::array{Point{0, y}, Point{kFrame, y}}, kGrid, 1);
    svg += Text({-6, y + 4}, std::format("{:g}", tick), R"(text-anchor="end")");
  }
  return svg + Text({kFrame / 2, kFrame + 34}, plot.x.title, kCentred) +
         Text({-kFrame / 2, -36}, plot.y.title,
              R"x(text-anchor="middle" transform="rotate(-90)")x") +
         Text({0, -12}, std::format("{:.42}", plot.title), R"(font-size="13" font-weight="bold")");
}

std::string DrawSeries(const Plot& plot, std::size_t number) {
  const auto pixels = std::views::transform([&](const Point& point) { return Pixel(plot, point); });
  const Series& series = plot.series[number];
  // An inner <svg> cuts off what leaves the frame.
  std::string svg =
      std::format(R"(<svg width="{0}" height="{0}">{1}</svg>)", kFrame,
                  Line(std::vector(std::from_range, series.line | pixels), ColourOf(number), 2));
  for (const Point dot : series.dots | pixels) {
    if (std::min(dot.x, dot.y) < 0 || std::max(dot.x, dot.y) > kFrame) continue;
    svg += std::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="4" fill="{}" stroke="white"/>)", dot.x,
                       dot.y, ColourOf(number));
  }
  return svg + '\n';
}

}  // namespace

Axis Axis::Linear(std::string title, double lowest, double highest) {
  constexpr double kMostSteps = 7;
  highest = std::max(highest, lowest + 1);
  const double least = (highest - lowest) / kMostSteps;
  const double decade = std::pow(10, std::floor(std::log10(least)));
  constexpr std::array kRound{1, 2, 5, 10};
  const double step = decade * *std::ranges::lower_bound(kRound, least / decade, std::less());
  Axis axis{.title = std::move(title)};
  for (auto i = std::lround(std::floor(lowest / step));
       axis.ticks.empty() || axis.ticks.back() < highest; ++i) {
    axis.ticks.push_back(static_cast<double>(i) * step);
  }
  return axis;
}

Axis Axis::Probit(std::string title) {
  return {.title = std::move(title), .ticks = {0.1, 0.5, 2, 5, 10, 20, 40, 60, 80}, .probit = true};
}

double Axis::Place(double value) const {
  const auto scaled = [&](double plain) { return probit ? NormalDeviate(plain / 100) : plain; };
  const double first = scaled(ticks.front());
  return (scaled(value) - first) / (scaled(ticks.back()) - first);
}

std::string DrawSvg(std::span<const Plot> plots) {
  std::string body;
  double width = 0;
  for (const Plot& plot : plots) {
    body += std::format(R"x(<g transform="translate({} {})">)x", width + kLeft, kTop);
    body += DrawAxes(plot) + '\n';
    for (std::size_t i = 0; i < plot.series.size(); ++i) body += DrawSeries(plot, i);
    body += "</g>\n";
    width += kPanelWidth;
  }
  Point key{.x = kLeft, .y = kPanelHeight + (kLegendRow / 2)};
  for (const auto& [i, series] : std::views::enumerate(plots.front().series)) {
    const double key_width = 38 + (kLetterWidth * static_cast<double>(series.name.size()));
    if (key.x + key_width > width) key = {.x = kLeft, .y = key.y + kLegendRow};
    body += Line(std::array{key, Point{key.x + 18, key.y}}, ColourOf(i), 3);
    body += Text({key.x + 24, key.y + 4}, series.name, "");
    key.x += key_width;
  }
  return std::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" viewBox="0 0 {0} {1}" )"
                     R"(font-family="sans-serif" font-size="12" fill="#24292f">)"
                     R"(<rect width="100%" height="100%" fill="white"/>)"
                     "\n{2}\n</svg>\n",
                     width, key.y + kLegendRow, body);
}

}  // namespace earmark
