// The files that bundle.cmake builds into the program.
#pragma once

#include <map>
#include <string_view>

namespace sinew::viewer {

using AssetMap = std::map<std::string_view, std::string_view>;

// The page's files by their paths, which start with a slash; "demo:NAME" for each demo; and
// "schema", a FileDescriptorSet with comments. It is empty in a build without the page.
const AssetMap& Assets();

}  // namespace sinew::viewer
