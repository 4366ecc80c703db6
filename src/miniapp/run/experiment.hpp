#pragma once

#include "miniapp/run/ledger.hpp"

namespace miniapp {

/// Runs a deck that has `rounds`. Cases that differ only in their data take turns in the same
/// buffers, in a new order each round, and each is compared with `normal` round by round.
void run_experiment(const Group& world, const Deck& deck, Ledger& ledger, report::Console& console);

}  // namespace miniapp
