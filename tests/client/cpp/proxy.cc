#include "tests/client/cpp/proxy.h"

#include <unistd.h>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "tests/server_fixture/fixture.h"
#include "tests/support/paths.h"

namespace sinew::test {

std::string Proxy::FindProgram() {
  constexpr const char* kDebians = "/usr/sbin/haproxy";  // Which is not on a user's PATH.
  if (IsOnPath("haproxy")) return "haproxy";
  return access(kDebians, X_OK) == 0 ? kDebians : "";
}

Proxy::Proxy(const std::vector<Slot>& slots, Settings settings) {
  settings["SINEW_BIND"] = port_.address();
  settings["SINEW_PROXY_METRICS"] = metrics_port_.address();
  for (size_t n = 1; const auto& [id, address, metrics] : slots) {
    settings[absl::StrCat("SINEW_SERVER_", n)] = address;
    settings[absl::StrCat("SINEW_READY_PORT_", n)] = metrics.substr(metrics.rfind(':') + 1);
    settings[absl::StrCat("SINEW_ID_", n++)] = absl::StrCat(id);
  }
  process_.emplace(std::vector<std::string>{FindProgram(), "-db", "-f",
                                            InCheckout("deploy/haproxy/haproxy.cfg")},
                   ProcessOptions{.env = settings});
  if (!Eventually([&] { return !Page().empty(); })) {
    throw std::runtime_error("haproxy did not start: " + process_->Wait().err);
  }
}

bool Proxy::AwaitServers(int count, int full) const {
  const auto has = [](const std::string& page, const std::string& backend, int servers) {
    const std::string labels = R"({proxy=")" + backend + '"';
    int passed = 0;
    for (const absl::string_view line : absl::StrSplit(page, '\n')) {
      passed += absl::StartsWith(line, "haproxy_server_check_status" + labels) &&
                absl::EndsWith(line, R"(state="L7OK"} 1)");
    }
    return passed == servers &&
           MetricValue(page, "haproxy_backend_active_servers" + labels + "}") == servers;
  };
  return Eventually([&] {
    const std::string page = Page();
    return has(page, "follow", count) && has(page, "place", count - full);
  });
}

bool Proxy::AwaitScenes(int count) const {
  return Eventually([&] {
    return MetricValue(Page(), R"(haproxy_sticktable_used{name="scenes",type="binary"})") == count;
  });
}

std::string Proxy::Page() const { return FetchPage(metrics_port_.address(), "/metrics").body; }

}  // namespace sinew::test
