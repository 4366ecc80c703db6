#pragma once
// From a deck's text to its cases. docs/decks.md is the reference.

#include <cstddef>
#include <string>
#include <vector>

#include "miniapp/model/problem.hpp"

namespace miniapp::deck {

inline constexpr std::size_t largest_deck = 1 << 20;

/// Throws InputError for a file that cannot be read, or that is too large.
std::string read_text(const std::string& path);

/// `settings` are KEY=VALUE. Throws InputError, naming the place.
Deck parse(const std::string& path, const std::string& text,
           const std::vector<std::string>& settings = {});

}  // namespace miniapp::deck
