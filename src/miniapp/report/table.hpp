#pragma once
// The table of a run. Its columns are fixed from the deck, so each row can be printed when it is
// ready.

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "miniapp/model/problem.hpp"
#include "miniapp/model/record.hpp"

namespace miniapp::report {

class Table {
 public:
  explicit Table(const Deck& deck);

  /// Before the first row come the title and the headings.
  std::string row(const Record& record);

  /// What the less obvious columns mean, and what went wrong in any row.
  [[nodiscard]] std::string legend() const;

 private:
  struct Column {
    std::string heading;
    std::size_t width;
    bool is_number;
    std::function<std::string(const Record&)> cell;
  };

  void add_setting_columns(const Deck& deck);
  void add_result_columns(const Deck& deck);
  template <class Cell>
  [[nodiscard]] std::string line(const Cell& cell) const;

  std::vector<Column> columns_;
  std::string title_;
  std::string legend_;
  bool groups_rows_ = false;
  std::string last_problem_;
  std::map<std::string, std::string> missing_sensors_;  // for each back end
  Index broken_ = 0;
};

}  // namespace miniapp::report
