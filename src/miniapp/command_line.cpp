#include "miniapp/command_line.hpp"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include <CLI/CLI.hpp>

#include "miniapp/kernels/runtime.hpp"
#include "miniapp/model/errors.hpp"

namespace miniapp {
namespace {

using Command = CommandLine::Command;

/// So that the stored command, pasted into a shell, is the same command.
std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("_-+=/.,:@%").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return word;
  std::string text = "'";
  for (const char c : word) text += c == '\'' ? "'\\''" : std::string(1, c);
  return text + "'";
}

void add_output_options(CLI::App& command, RunRequest& run) {
  command
      .add_option("-o,--output", run.output.path,
                  "The result file; by default the deck's name, or suite, with .h5")
      ->type_name("FILE");
  CLI::Option* const force =
      command.add_flag("--force", run.output.force, "Replace the file given with -o");
  command.add_flag("--resume", run.output.resume, "Finish a stopped run")->excludes(force);
  command
      .add_option_function<std::string>(
          "--study", [&run](const std::string& name) { run.facts.set(of_run::study, name); },
          "Keep this run out of the scaling charts of other studies")
      ->type_name("NAME");
}

const CLI::Option* add_csv_option(CLI::App& command) {
  return command
      .add_option("--csv", "Write the cases as CSV, to a file or else to standard output")
      ->expected(0, 1)
      ->type_name("[FILE]");
}

/// `--csv` may have a file or not. A deck or result file that follows it is an input, not its file.
std::optional<std::string> csv_target(const CLI::Option& option, std::vector<std::string>& inputs) {
  if (option.count() == 0) return std::nullopt;
  const std::string word = option.results().front();
  const std::string extension = lower_case(std::filesystem::path(word).extension().string());
  if (extension != ".yaml" && extension != ".yml" && extension != ".h5")
    return word == "-" ? "" : word;
  inputs.insert(inputs.begin(), word);
  return "";
}

void require_one_deck(const std::vector<std::string>& decks) {
  if (decks.empty())
    throw InputError(
        "give a deck, as in `miniapp inputs/pi.yaml`, or a command; see miniapp --help");
  if (decks[0].find_first_of("./") == std::string::npos && !std::filesystem::exists(decks[0])) {
    throw InputError(
        "there is no deck " + in_quotes(decks[0]) + ", and it is an " +
        unknown_name("command", decks[0], {"compare", "report", "check", "suite", "info"}));
  }
  if (decks.size() > 1)
    throw InputError("give one deck; " + in_quotes(decks[1]) +
                     " is a second. A value with spaces needs quotes");
}

}  // namespace

CommandLine parse_command_line(const std::vector<std::string>& words) {
  CommandLine line;
  std::vector<std::string> ours;
  for (const std::string& word : words) {
    line.run.command += (line.run.command.empty() ? "" : " ") + shell_word(word);
    if (&word != &words.front())
      (word.starts_with("--kokkos-") ? line.kokkos_options : ours).push_back(word);
  }

  CLI::App app("Sums, dot products and matrix products with the same bits everywhere.", "miniapp");
  app.footer(
      "Options that start with --kokkos- go to Kokkos.\nExit status: 0 done; 1 a bound was broken, "
      "a judged result is wrong or suspicious,\nor a comparison failed; "
      "2 bad usage or input; 3 failure while running; 128 + signal stopped.");
  app.require_subcommand(0, 1);
  const Attributes build = build_facts();
  app.set_version_flag("--version", "miniapp " + build[of_run::version] + " (samesum, commit " +
                                        build[of_run::commit] + ")");
  std::vector<std::string> decks;
  app.add_option("deck", decks, "The deck to run")->type_name("DECK.yaml");
  add_output_options(app, line.run);
  // Read from the option itself, since CLI11 would split a value in brackets at its commas.
  const CLI::Option* const settings =
      app.add_option("--set", "Override a deck key with a YAML value")
          ->type_name("KEY=VALUE")
          ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
  app.add_flag("--dry-run", line.run.dry_run,
               "Check the deck, and list its cases and their memory");
  const CLI::Option* const run_csv = add_csv_option(app);

  CLI::App* const compare =
      app.add_subcommand("compare", "Compare two result files, or two arrays");
  std::vector<std::string> compared;
  compare->add_option("files", compared, "Two result files, or two arrays as FILE or FILE:NAME")
      ->type_name("A B");
  compare
      ->add_option("--max-slowdown", line.compare.max_slowdown,
                   "Fail also if a case of B takes over R times as long as in A")
      ->type_name("R");
  const CLI::Option* const compare_csv = add_csv_option(*compare);
  compare->add_flag("--force", line.compare.force, "Replace a file that is not such a CSV");
  compare->add_flag("--common", line.compare.common_only,
                    "Compare only the cases that both hold, even of an unfinished run");
  CLI::App* const report = app.add_subcommand("report", "Make an HTML page from result files");
  report->add_option("files", line.report.files, "Result files")->type_name("FILE.h5");
  report->add_option("-o,--output", line.report.html, "The page")->type_name("REPORT.html");
  report->add_flag("--force", line.report.force, "Replace a file that is not a report");
  const CLI::Option* const report_csv = add_csv_option(*report);
  const CLI::App* const check =
      app.add_subcommand("check", "Test this build on this machine against known digests");
  CLI::App* const suite =
      app.add_subcommand("suite", "Check and benchmark this machine, in about a minute");
  add_output_options(*suite, line.run);
  suite->add_flag("--small", line.is_small, "Use tiny problems, only to try the command");
  const CLI::App* const info =
      app.add_subcommand("info", "Show the build, the machine and the launch");

  try {
    app.parse(std::vector<std::string>(ours.rbegin(), ours.rend()));
  } catch (const CLI::Success& request) {
    line.command = Command::print;
    line.text =
        request.get_name() == "CallForVersion" ? request.what() + std::string("\n") : app.help();
    return line;
  } catch (const CLI::ParseError& error) {
    throw InputError(error.what() + std::string("; see miniapp --help"));
  }

  line.run.settings = settings->results();
  line.run.csv = csv_target(*run_csv, decks);
  line.report.csv = csv_target(*report_csv, line.report.files);
  line.compare.csv = csv_target(*compare_csv, compared);
  line.command = *compare  ? Command::compare
                 : *report ? Command::report
                 : *check  ? Command::check
                 : *suite  ? Command::suite
                 : *info   ? Command::info
                           : Command::run;
  if (line.command == Command::run) {
    require_one_deck(decks);
    line.run.deck = decks[0];
  } else if (!decks.empty()) {
    throw InputError("unexpected " + in_quotes(decks[0]) + "; see miniapp --help");
  }
  if (*suite && (line.run.dry_run || line.run.csv || !line.run.settings.empty()))
    throw InputError("--set, --dry-run and --csv are for a deck, and not for the suite");
  if (*compare) {
    if (compared.size() != 2) throw InputError("compare needs two files; see miniapp --help");
    line.compare.first = compared[0];
    line.compare.second = compared[1];
    if (const double most = line.compare.max_slowdown.value_or(0);
        compare->count("--max-slowdown") > 0 && !(std::isfinite(most) && most > 0))
      throw InputError("--max-slowdown needs a ratio above 0, such as 1.1");
  }
  if (*report && (line.report.files.empty() || (line.report.html.empty() && !line.report.csv))) {
    throw InputError("report needs result files, and -o REPORT.html or --csv");
  }
  return line;
}

}  // namespace miniapp
