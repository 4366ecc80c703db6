#pragma once
// The pieces of a page. Every argument that is text is escaped here; only `Html` is markup.

#include <string>
#include <string_view>
#include <vector>

namespace miniapp::report {

struct Html {
  std::string markup;

  Html& operator+=(const Html& more) {
    markup += more.markup;
    return *this;
  }
};

std::string escaped(std::string_view text);

/// <tag>text</tag>.
Html element(std::string_view tag, std::string_view text, std::string_view style_class = "");

struct Cell {
  // NOLINTNEXTLINE(google-explicit-constructor)
  Cell(std::string content, std::string_view style_class = "")
      : text(std::move(content)), style(style_class) {}

  std::string text;
  std::string_view style;
};
using Rows = std::vector<std::vector<Cell>>;

/// Shows at most a few thousand rows, and says so.
Html table(const std::vector<std::string>& headings, const Rows& rows);

/// Something that opens on a click.
Html folded(std::string_view summary, const Html& content);

/// A chart, with its numbers folded beneath it.
Html figure(std::string_view caption, const Html& chart, const Html& numbers);

struct Section {
  std::string title;
  Html html;
  std::vector<Cell> findings;  // sentences for the top of the page
};

inline constexpr std::size_t most_parts = 24;

/// Empty, if there are no parts. Shows at most `most_parts`, and says so.
Section section(std::string_view title, std::string_view explanation,
                const std::vector<Html>& parts, std::vector<Cell> findings = {});

}  // namespace miniapp::report
