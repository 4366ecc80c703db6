#include "miniapp/report/chart.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include <fmt/format.h>

namespace miniapp::report {
namespace {

// Okabe and Ito's colours, which colour-blind readers can tell apart. Shapes differ as well.
constexpr const char* colours[] = {"#D55E00", "#0072B2", "#009E73", "#CC79A7",
                                   "#000000", "#E69F00", "#777777", "#56B4E9"};
constexpr const char* shapes[] = {"m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
                                  "m-5-5h10v10h-10z",
                                  "m0-6l6 11h-12z",
                                  "m0-6l6 6l-6 6l-6-6z",
                                  "m-4-4l8 8m0-8l-8 8",
                                  "m0 6l6-11h-12z",
                                  "m-5 0h10m-5-5v10",
                                  "m-3-3h6v6h-6z"};
constexpr double width = 600;

const char* colour_of(int style) {
  return colours[static_cast<std::size_t>(style) % std::size(colours)];
}

std::string marker(Point at, int style) {
  return fmt::format(R"(<path d="M{:.1f} {:.1f}{}" fill="none" stroke="{}" stroke-width="1.6"/>)",
                     at.x, at.y, shapes[static_cast<std::size_t>(style) % std::size(shapes)],
                     colour_of(style));
}

std::string line(Point from, Point to, std::string_view colour, double thickness = 1,
                 bool dashed = false) {
  return fmt::format(R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="{}" stroke-width="{}"{}/>)",
                     from.x, from.y, to.x, to.y, colour, thickness,
                     dashed ? R"( stroke-dasharray="5 4" opacity="0.7")" : "");
}

std::string label(Point at, std::string_view anchor, std::string_view text, bool upright = false) {
  return fmt::format(
      R"svg(<text transform="translate({:.1f} {:.1f}){}" dy="4" text-anchor="{}">{}</text>)svg",
      at.x, at.y, upright ? " rotate(-90)" : "", anchor, escaped(text));
}

Html svg(double height, const std::string& title, const std::string& body) {
  return {fmt::format(R"(<svg viewBox="0 0 {} {}" role="img" aria-label="{}">{}</svg>)", width,
                      height, escaped(title), body)};
}

bool is_drawable(double x) { return x > 0 && std::isfinite(x); }

/// Maps values to pixels by their logarithms.
class Axis {
 public:
  Axis(const std::vector<double>& values, double first_pixel, double last_pixel)
      : first_pixel_(first_pixel), last_pixel_(last_pixel) {
    for (const double value : values) {
      if (!is_drawable(value)) continue;
      is_count_ = is_count_ && value == std::floor(value);
      low_ = std::min(low_, std::log10(value));
      high_ = std::max(high_, std::log10(value));
    }
    if (low_ > high_) low_ = high_ = 0;
    const double margin = high_ > low_ ? 0.06 * (high_ - low_) : 0.5;
    low_ -= margin;
    high_ += margin;
  }

  double operator()(double value) const {
    return first_pixel_ +
           (std::log10(value) - low_) / (high_ - low_) * (last_pixel_ - first_pixel_);
  }

  /// Powers of ten over a wide range, 1, 2 and 5 times them over a narrow one, and even steps below
  /// that.
  [[nodiscard]] std::vector<double> ticks() const {
    const double decades = high_ - low_;
    std::vector<double> all;
    if (decades < 0.8) {
      const double rough =
          std::max((std::pow(10, high_) - std::pow(10, low_)) / 6, std::pow(10, high_ - 4));
      const double unit = std::pow(10, std::floor(std::log10(rough)));
      const double step = unit * (rough > 5 * unit ? 10 : rough > 2 * unit ? 5 : 2);
      for (int i = 0; i < 8; ++i) all.push_back((std::ceil(std::pow(10, low_) / step) + i) * step);
    } else {
      const int step = static_cast<int>(decades / 8) + 1;
      for (int power = static_cast<int>(std::floor(low_ / step)) * step; power <= high_;
           power += step) {
        for (const double factor : {1, 2, 5}) {
          if (factor == 1 || decades < 2.5) all.push_back(factor * std::pow(10, power));
        }
      }
    }
    std::erase_if(
        all, [&](double tick) { return !(std::log10(tick) >= low_ && std::log10(tick) <= high_); });
    std::erase_if(all, [&](double tick) {
      return is_count_ && std::abs(tick - std::round(tick)) > 1e-6 * tick;
    });
    return all;
  }

  /// Grid lines from `top` to `bottom`, with labels and the title beneath.
  [[nodiscard]] std::string draw_across(double top, double bottom, const std::string& title) const {
    std::string body;
    for (const double tick : ticks()) {
      body += line({(*this)(tick), top}, {(*this)(tick), bottom}, "#e4e4e4") +
              label({(*this)(tick), bottom + 12}, "middle", tick_text(tick));
    }
    return body + line({first_pixel_, bottom}, {last_pixel_, bottom}, "#555") +
           label({(first_pixel_ + last_pixel_) / 2, bottom + 32}, "middle", title);
  }

  static std::string tick_text(double tick) {
    if (tick >= 0.00099 && tick < 9999) return fmt::format("{:.5g}", tick);
    const double power = std::floor(std::log10(tick) + 1e-9);
    return fmt::format("{:.4g}e{}", tick / std::pow(10, power), power);
  }

 private:
  double first_pixel_;
  double last_pixel_;
  bool is_count_ = true;  // Whole values, such as cores, get whole ticks.
  double low_ = std::numeric_limits<double>::infinity();
  double high_ = -std::numeric_limits<double>::infinity();
};

}  // namespace

Html log_chart(const std::string& x_title, const std::string& y_title, std::vector<Series> series) {
  constexpr double left = 68;
  constexpr double right = 470;
  constexpr double top = 10;
  constexpr double bottom = 290;
  constexpr double zero_row = bottom - 12;
  std::vector<double> xs;
  std::vector<double> ys;
  for (Series& one : series) {
    std::erase_if(one.points,
                  [](Point p) { return !is_drawable(p.x) || !(p.y == 0 || is_drawable(p.y)); });
    std::sort(one.points.begin(), one.points.end(), [](Point a, Point b) { return a.x < b.x; });
    for (const Point point : one.points) {
      xs.push_back(point.x);
      ys.push_back(point.y);
    }
  }
  const bool has_zero = std::find(ys.begin(), ys.end(), 0) != ys.end();
  const double lowest = has_zero ? zero_row - 16 : bottom;
  const Axis x(xs, left, right);
  const Axis y(ys, lowest, top);

  std::string body = x.draw_across(top, bottom, x_title) +
                     label({10, (top + bottom) / 2}, "middle", y_title, true);
  for (const double tick : y.ticks())
    body += line({left, y(tick)}, {right, y(tick)}, "#e4e4e4") +
            label({left - 6, y(tick)}, "end", Axis::tick_text(tick));
  if (has_zero)
    body += line({left, zero_row}, {right, zero_row}, "#e4e4e4") +
            label({left - 6, zero_row}, "end", "0");
  std::string bounds;
  std::string data;
  double legend_row = top + 10;
  for (const Series& one : series) {
    const bool is_dashed = one.look == Series::Look::dashed;
    const auto place = [&](std::size_t i) {
      return Point{x(one.points[i].x), one.points[i].y == 0 ? zero_row : y(one.points[i].y)};
    };
    for (std::size_t i = 0; i < one.points.size(); ++i) {
      if (i > 0 && one.look != Series::Look::markers)
        (is_dashed ? bounds : data) +=
            line(place(i - 1), place(i), colour_of(one.style), is_dashed ? 1 : 1.6, is_dashed);
      if (!is_dashed) data += marker(place(i), one.style);
    }
    if (one.name.empty()) continue;
    const Point key{right + 22, legend_row};
    data += is_dashed
                ? line({key.x - 10, key.y}, {key.x + 10, key.y}, colour_of(one.style), 1, true)
                : marker(key, one.style);
    data += label({key.x + 14, key.y}, "start", one.name);
    legend_row += 20;
  }
  return svg(bottom + 44, y_title + " against " + x_title, body + bounds + data);
}

Html ratio_chart(const std::string& x_title, const std::vector<RatioRow>& rows) {
  constexpr double left = 150;
  constexpr double row_height = 22;
  constexpr int circle = 0;
  constexpr int square = 1;
  std::vector<double> values{0.98, 1.02};
  for (const RatioRow& row : rows) values.insert(values.end(), {row.ratio, row.low, row.high});
  const Axis x(values, left, width - 20);
  const double bottom = row_height * static_cast<double>(rows.size()) + 8;
  std::string body = x.draw_across(0, bottom, x_title) + line({x(1), 0}, {x(1), bottom}, "#555");
  double at = row_height / 2 + 4;
  for (const RatioRow& row : rows) {
    const bool differs = row.low > 1 || row.high < 1;
    const int style = row.finding == "inconclusive" ? neutral_style : differs ? circle : square;
    body += label({left - 8, at}, "end", row.name);
    body += line({is_drawable(row.low) ? x(row.low) : left, at},
                 {is_drawable(row.high) ? x(row.high) : width - 20, at}, colour_of(style), 2);
    if (is_drawable(row.ratio)) body += marker({x(row.ratio), at}, style);
    at += row_height;
  }
  return svg(bottom + 44, x_title, body);
}

}  // namespace miniapp::report
