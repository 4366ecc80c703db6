#include "miniapp/deck/keys.hpp"

#include <algorithm>
#include <set>

namespace miniapp::deck {
namespace {

struct Key {
  const char* name;
  bool (*applies)(Kernel);
};

constexpr bool always(Kernel /*kernel*/) { return true; }
constexpr bool integrates(Kernel kernel) { return kernel == Kernel::integrate; }
constexpr bool has_operands(Kernel kernel) { return !integrates(kernel); }
constexpr bool is_gemm(Kernel kernel) { return kernel == Kernel::gemm; }

constexpr Key keys[] = {{"kernel", always},
                        {"sum", always},
                        {"precision", always},
                        {"backend", always},
                        {"n", always},
                        {"m", has_matrices},
                        {"k", is_gemm},
                        {"batch", has_matrices},
                        {"layout", always},
                        {"a", has_operands},
                        {"b", has_products},
                        {"data", has_operands},
                        {"seed", always},
                        {"integrand", integrates},
                        {"interval", integrates},
                        {"integral", integrates},
                        {"judge", always},
                        {"repeats", always},
                        {"verify", always},
                        {"store", always},
                        {"rounds", has_operands},
                        {"visit", has_operands}};

}  // namespace

Fields read_keys(const Value& document, const std::vector<std::string>& settings) {
  std::vector<std::string> valid;
  for (const Key& key : keys) valid.emplace_back(key.name);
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
  return std::any_of(std::begin(keys), std::end(keys),
                     [&](const Key& known) { return known.name == key && known.applies(kernel); });
}

void require_all_used(const Fields& fields, const std::vector<Kernel>& kernels) {
  for (const auto& entry : fields) {
    if (std::any_of(kernels.begin(), kernels.end(),
                    [&](Kernel kernel) { return applies(entry.first, kernel); }))
      continue;
    std::vector<std::string> users;
    for (const Name<Kernel>& kernel : names<Kernel>()) {
      if (applies(entry.first, kernel.value)) users.emplace_back(kernel.text);
    }
    entry.second.fail(name_of(kernels[0]) + " does not use this key; it is for " + listed(users));
  }
}

}  // namespace miniapp::deck
