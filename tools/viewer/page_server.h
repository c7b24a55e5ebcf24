// The server behind `sinew view`. It serves the page, which is built into the program (assets.h),
// on loopback, and answers the page's calls under /api/ (calls.h). The page solves nothing: it
// sends ticks to a scene that its tab has in this process (tab_scenes.h), or is relayed a live
// scene from sinewd. It can open only the demos and the files on the command line (file_catalog.h),
// and write only two (output_files.h). Requests from other sites are refused.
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
