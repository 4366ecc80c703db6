#pragma once
// The deck's keys, and the kernels that each applies to.

#include <string>
#include <vector>

#include "miniapp/deck/value.hpp"

namespace miniapp::deck {

/// The document's entries, overridden by KEY=VALUE settings. A null setting removes its key.
Fields read_keys(const Value& document, const std::vector<std::string>& settings);

bool applies(const std::string& key, Kernel kernel);

/// A key that no kernel of the deck reads is most likely a mistake.
void require_all_used(const Fields& fields, const std::vector<Kernel>& kernels);

/// The kernel of that name which the deck's other keys ask for.
Kernel kernel_chosen_by(const Fields& fields, Kernel named);

}  // namespace miniapp::deck
