// Line plots as SVG that needs no style sheet, script or font from elsewhere.
#pragma once

#include <span>
#include <string>
#include <vector>

namespace earmark {

struct Axis {
  std::string title;
  // At least two, rising. The first and the last are the ends of the axis.
  std::vector<double> ticks;
  // Whether values are percentages on the scale of normal deviates, on which the errors of
  // Gaussian scores lie on a straight line.
  bool probit = false;

  // With round ticks that cover the range.
  [[nodiscard]] static Axis Linear(std::string title, double lowest, double highest);
  [[nodiscard]] static Axis Probit(std::string title);

  // 0 at the first tick and 1 at the last.
  [[nodiscard]] double Place(double value) const;
};

struct Point {
  double x;
  double y;
};

struct Series {
  std::string name;
  std::vector<Point> line;
  std::vector<Point> dots;
};

struct Plot {
  std::string title;
  Axis x;
  Axis y;
  std::vector<Series> series;
};

// The plots side by side, over the legend of the first. A series' place sets its colour.
[[nodiscard]] std::string DrawSvg(std::span<const Plot> plots);

}  // namespace earmark
