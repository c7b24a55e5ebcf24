#include "sinew/engine/version.h"

namespace sinew {

std::string_view Version() { return SINEW_VERSION; }

}  // namespace sinew
