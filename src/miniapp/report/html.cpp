#include "miniapp/report/html.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace miniapp::report {
namespace {

Html left_out(std::size_t shown, std::size_t all) {
  return shown == all
             ? Html{}
             : element("p",
                       fmt::format(
                           "These are the first {} of {}. `miniapp report --csv` gives every case.",
                           shown, all));
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string markup;
  for (const char c : text) {
    const bool is_special = std::string_view("<>&\"'").find(c) != std::string_view::npos;
    markup += is_special ? fmt::format("&#{};", int{c}) : std::string(1, c);
  }
  return markup;
}

Html element(std::string_view tag, std::string_view text, std::string_view style_class) {
  return {fmt::format("<{0}{1}>{2}</{0}>\n", tag,
                      style_class.empty() ? "" : fmt::format(" class=\"{}\"", style_class),
                      escaped(text))};
}

Html table(const std::vector<std::string>& headings, const Rows& rows) {
  constexpr std::size_t most_rows = 3000;
  Html html{"<div class=\"scroll\"><table><tr>"};
  for (const std::string& heading : headings) html += element("th", heading);
  html += {"</tr>\n"};
  const std::size_t shown = std::min(rows.size(), most_rows);
  for (std::size_t i = 0; i < shown; ++i) {
    html += {"<tr>"};
    for (const Cell& cell : rows[i]) html += element("td", cell.text, cell.style);
    html += {"</tr>\n"};
  }
  html += {"</table></div>\n"};
  return html += left_out(shown, rows.size());
}

Html folded(std::string_view summary, const Html& content) {
  return {"<details>" + element("summary", summary).markup + content.markup + "</details>\n"};
}

Html figure(std::string_view caption, const Html& chart, const Html& numbers) {
  return {"<figure>" + element("figcaption", caption).markup + chart.markup +
          folded("Numbers", numbers).markup + "</figure>\n"};
}

Section section(std::string_view title, std::string_view explanation,
                const std::vector<Html>& parts, std::vector<Cell> findings) {
  if (parts.empty()) return {};
  Html html{element("h2", title).markup + element("p", explanation).markup +
            "<div class=\"parts\">"};
  const std::size_t shown = std::min(parts.size(), most_parts);
  for (std::size_t i = 0; i < shown; ++i) html += parts[i];
  html += {"</div>" + left_out(shown, parts.size()).markup + "\n"};
  return {std::string(title), html, std::move(findings)};
}

}  // namespace miniapp::report
