#include "solvers/base/path.h"

#include "absl/strings/str_cat.h"
#include "solvers/base/text.h"

namespace sinew {

std::string Path::ToString() const {
  if (parent_ == nullptr) return "";
  std::string text = parent_->ToString();
  if (!text.empty()) text += '.';
  text += name_;
  if (index_ >= 0) absl::StrAppend(&text, "[", index_, "]");
  if (key_) absl::StrAppend(&text, "[", Quoted(*key_), "]");
  return text;
}

}  // namespace sinew
