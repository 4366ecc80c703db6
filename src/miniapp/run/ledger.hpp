#pragma once
// Where finished cases go: the result file, and the user's screen.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "miniapp/model/verdict.hpp"
#include "miniapp/report/console.hpp"
#include "miniapp/report/table.hpp"
#include "miniapp/run/launch.hpp"
#include "miniapp/run/measure.hpp"
#include "miniapp/run/output_path.hpp"

namespace miniapp {

/// All methods that change it are collective, unless they say otherwise.
class Ledger {
 public:
  /// Checks the output request, and reads the file to resume. Writes nothing yet. With --resume,
  /// a job that is still writing to the file waits from now until `open`.
  Ledger(const Launch& launch, const Deck& deck, OutputRequest request, std::string command,
         report::Console& console);

  /// Whether an earlier job finished the case.
  [[nodiscard]] bool has(std::size_t number) const { return is_done_[number] != '0'; }
  /// Throws InputError unless a case that an earlier job finished had the same operands.
  void require_same_problem(std::size_t number, const Trial& trial) const;

  /// More attributes for the root of a file that `open` has yet to create.
  void add_facts(const Attributes& facts);
  /// Creates or takes over the file, unless that has been done.
  void open();
  void add(std::size_t number, Measurement measurement);
  /// Prints a case that an earlier job finished.
  void recall(std::size_t number);
  /// Ends the table, once every case is written.
  void end_cases();
  /// Notes a verdict on the problem of the cases from `first` to `last`. It replaces one that an
  /// earlier job gave on the same result. For rank 0.
  void add_verdict(std::size_t first, std::size_t last, const JudgedResult& judged);
  /// Stores the verdicts, and marks the file complete.
  void close();

  [[nodiscard]] bool all_within_bounds() const { return all_within_bounds_; }
  /// On rank 0.
  [[nodiscard]] const Results& results() const { return results_; }

 private:
  void write(const std::function<void()>& step);
  void show(const Record& record);
  [[nodiscard]] const Record& earlier(std::size_t number) const;

  const Launch& launch_;
  const Deck& deck_;
  OutputRequest request_;
  std::string command_;
  std::string cases_digest_;
  Attributes facts_;
  report::Console& console_;
  report::Table table_;
  Results results_;
  std::string is_done_;  // '1' for each case that an earlier job finished, as text to broadcast
  std::vector<std::size_t> places_;  // of the earlier job's cases in results_
  std::optional<Output> output_;     // on rank 0, until the file is open
  std::optional<h5::ResultWriter> file_;
  std::vector<Attributes> new_verdicts_;
  bool all_within_bounds_ = true;
};

}  // namespace miniapp
