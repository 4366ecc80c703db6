#pragma once
// Charts as inline SVG.

#include <string>
#include <vector>

#include "miniapp/report/html.hpp"

namespace miniapp::report {

struct Point {
  double x;
  double y;
};

/// A grey cross, which no mode has.
inline constexpr int neutral_style = 6;

struct Series {
  enum class Look { solid, dashed, markers };

  std::string name;  // empty to stay out of the legend
  int style;         // picks a colour and a marker shape
  Look look;
  std::vector<Point> points;
};

/// Both axes are logarithmic. A y of zero gets a row of its own below the axis.
Html log_chart(const std::string& x_title, const std::string& y_title, std::vector<Series> series);

struct RatioRow {
  std::string name;
  double ratio;
  double low;
  double high;
  std::string finding;
};

/// One interval to a row, around a line at 1.
Html ratio_chart(const std::string& x_title, const std::vector<RatioRow>& rows);

}  // namespace miniapp::report
