// The programs' side of shell completion. The scripts beside this file run
// `PROGRAM --complete WORD...` with the words so far, the unfinished one last, so they never go
// stale.
#pragma once

#include <CLI/CLI.hpp>
#include <iostream>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace sinew::completion {

using Candidates = std::vector<std::pair<std::string, std::string>>;  // Each with its help.

// An option lists the values that it takes in its type's name, as `a|b`.
inline Candidates ValuesOf(const CLI::Option& option) {
  const std::string type = option.get_type_name().substr(0, option.get_type_name().find(':'));
  if (type.find('|') == std::string::npos) return {};
  Candidates values;
  for (const std::string& value : CLI::detail::split(type, '|')) values.emplace_back(value, "");
  return values;
}

inline Candidates After(const CLI::App& program, std::span<const char* const> words, bool flags) {
  const CLI::App* command = &program;
  const CLI::Option* wants_value = nullptr;
  for (const std::string word : words) {
    if (std::exchange(wants_value, nullptr) != nullptr) continue;
    const CLI::Option* option =
        word.starts_with('-') ? command->get_option_no_throw(word) : nullptr;
    if (option != nullptr && option->get_items_expected_max() > 0) wants_value = option;
    const auto named =
        command->get_subcommands([&](const CLI::App* s) { return s->check_name(word); });
    if (!named.empty()) command = named.front();
  }
  if (wants_value != nullptr) return ValuesOf(*wants_value);

  Candidates candidates;
  if (flags) {
    for (const CLI::Option* option : command->get_options()) {
      if (option->get_group().empty()) continue;  // It is hidden.
      for (const std::string& name : option->get_lnames()) {
        candidates.emplace_back("--" + name, option->get_description());
      }
    }
  } else {
    for (const CLI::App* sub : command->get_subcommands([](const CLI::App*) { return true; })) {
      candidates.emplace_back(sub->get_name(), sub->get_description());
    }
  }
  return candidates;
}

// False if the arguments ask for no completion. Otherwise it prints each candidate, a tab and its
// help. With none, the shell offers files.
inline bool Answer(const CLI::App& program, int argc, const char* const* argv) {
  if (argc < 3 || std::string_view(argv[1]) != "--complete") return false;
  const std::string_view unfinished = argv[argc - 1];
  for (const auto& [name, help] :
       After(program, {argv + 2, argv + argc - 1}, unfinished.starts_with('-'))) {
    if (name.starts_with(unfinished)) std::cout << name << '\t' << help << '\n';
  }
  return true;
}

}  // namespace sinew::completion
