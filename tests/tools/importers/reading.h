// Files typed into tests.
#pragma once

#include <stdexcept>
#include <string>
#include <variant>

#include "tools/importers/document.h"

namespace sinew::test {

// The error's text, or "" if the file is read.
inline std::string RefusalOf(const std::string& name, const std::string& bytes,
                             Assume assume = Assume::kScenario) {
  return std::string(ParseDocument({name, bytes}, assume).status().message());
}

// Throws unless the file is read as a `Kind`.
template <typename Kind>
Kind ReadAs(const std::string& name, const std::string& bytes, Assume assume = Assume::kRig) {
  const absl::StatusOr<Document> document = ParseDocument({name, bytes}, assume);
  if (!document.ok()) throw std::invalid_argument(document.status().ToString());
  return std::get<Kind>(*document);
}

}  // namespace sinew::test
