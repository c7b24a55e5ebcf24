// Robots' own tools read XML leniently, so URDF files have faults that a strict parser refuses:
// `--` in a comment, `&` in a mesh's name, a byte of another encoding in an author's. Nearly all
// lie in parts that say nothing about the skeleton, and those are blanked before Expat sees the
// file.
#pragma once

#include <string>

namespace sinew {

// Overwrites with spaces all but the tags and attributes that the importer reads, and keeps the
// line ends. Where it cannot tell how far a part goes, it leaves the rest for the parser to judge.
// Returns the encoding that the file declares, or nothing.
std::string BlankUnreadParts(std::string& urdf);

}  // namespace sinew
