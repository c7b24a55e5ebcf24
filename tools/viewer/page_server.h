// Serves the viewer's page, and its calls, on loopback.
#pragma once

#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "sinew/engine/registry.h"
#include "tools/viewer/options.h"

namespace sinew::viewer {

class PageServer {
 public:
  // `types` must outlive the server. It fails in a build without the page.
  static absl::StatusOr<std::unique_ptr<PageServer>> Start(Options options, const Registry& types);
  ~PageServer();

  // Such as "http://127.0.0.1:8000/".
  std::string url() const;

 private:
  struct Parts;

  explicit PageServer(std::unique_ptr<Parts> parts);

  std::unique_ptr<Parts> parts_;
};

}  // namespace sinew::viewer
