#include "miniapp/deck/keys.hpp"

#include <algorithm>
#include <set>

namespace miniapp::deck {
namespace {

// clang-format off
constexpr const char* keys[] = {
    "kernel", "sum", "precision", "backend", "n", "m", "k", "batch", "axis", "layout", "a", "b",
    "data", "seed", "integrand", "interval", "integral", "judge", "repeats", "verify", "store",
    "rounds", "visit"};
// clang-format on

/// The kernels that take a key. There are none if it is for every kernel.
std::vector<std::string> users_of(const std::string& key) {
  std::vector<std::string> users;
  for (const KernelInfo& row : kernel_table::rows) {
    const std::string name(row.name);
    if (!row.takes(key) || std::ranges::count(users, name) > 0) continue;
    const bool is_plain = row.chosen_by.empty() || row.chosen_by == key;
    users.push_back(is_plain ? name : name + " with `" + std::string(row.chosen_by) + "`");
  }
  return users;
}

}  // namespace

Fields read_keys(const Value& document, const std::vector<std::string>& settings) {
  const std::vector<std::string> valid(std::begin(keys), std::end(keys));
  if (document.is_null()) document.fail("the deck is empty");
  Fields fields = document.fields(valid);
  std::set<std::string> already_set;
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.find('=');
    if (equals == std::string::npos || equals + 1 == setting.size())
      throw InputError("--set " + in_quotes(setting) + ": expected KEY=VALUE");
    std::string key = lower_case(setting.substr(0, equals));
    std::erase(key, ' ');
    if (std::find(valid.begin(), valid.end(), key) == valid.end())
      throw InputError("--set: " + unknown_name("key", key, valid));
    const Value value = Value::parse(setting.substr(equals + 1), "--set", key);
    if (!already_set.insert(key).second) value.fail("this key is set twice");
    fields.erase(key);
    if (!value.is_null()) fields.emplace(key, value);
  }
  // `data` stands for both operands, so setting it replaces the deck's.
  for (const char* operand : {"a", "b"}) {
    if (already_set.contains("data") && fields.contains("data") && !already_set.contains(operand))
      fields.erase(operand);
  }
  return fields;
}

bool applies(const std::string& key, Kernel kernel) {
  return info_of(kernel).takes(key) || users_of(key).empty();
}

Kernel kernel_chosen_by(const Fields& fields, Kernel named) {
  for (const KernelInfo& row : kernel_table::rows) {
    if (row.name == info_of(named).name && fields.contains(std::string(row.chosen_by)))
      return kernel_of(row);
  }
  return named;
}

void require_all_used(const Fields& fields, const std::vector<Kernel>& kernels) {
  for (const auto& entry : fields) {
    if (std::any_of(kernels.begin(), kernels.end(),
                    [&](Kernel kernel) { return applies(entry.first, kernel); }))
      continue;
    entry.second.fail(name_of(kernels[0]) + " does not use this key; it is for " +
                      listed(users_of(entry.first)));
  }
}

}  // namespace miniapp::deck
