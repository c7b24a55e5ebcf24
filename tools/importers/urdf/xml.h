// XML as elements and attributes, with their lines. Text and comments are dropped.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/importers/file.h"

namespace sinew {

struct XmlElement {
  // The first child called `child_name`, or null.
  const XmlElement* Find(std::string_view child_name) const;
  // Empty if there is none.
  std::string Attribute(const std::string& key) const;

  std::string name;  // With its prefix, if it has one.
  int line = 0;      // From 1.
  std::map<std::string, std::string> attributes;
  std::vector<XmlElement> children;
};

struct XmlLimits {
  size_t depth = 64;
  size_t elements = 1'000'000;
};

// By its name, or else by how it starts.
bool IsXml(const File& file);

// The top element, in UTF-8. `encoding` is the one that the file declared, or empty. A file that
// declares entities is refused, so no other file is opened and nothing expands.
absl::StatusOr<XmlElement> ParseXmlTree(File file, const std::string& encoding,
                                        const XmlLimits& limits = {});

}  // namespace sinew
