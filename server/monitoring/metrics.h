// monitoring/ is what an operator sees: Prometheus metrics, the HTTP port that serves them and the
// probes, and a rate-limited log of JSON lines.
#pragma once

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

#include <map>
#include <string>
#include <string_view>

#include "sinew/engine/scene.h"
#include "sinew/server/options.h"
#include "sinew/v1/frame.pb.h"

namespace sinew {

// Every series exists from the start, and no label comes from a user. Any thread may update them.
class Metrics {
 private:
  prometheus::Registry registry_;
  std::map<std::string_view, prometheus::Counter*> problems_;
  std::map<std::string_view, prometheus::Counter*> refusals_;
  std::map<std::string_view, prometheus::Counter*> denials_;
  std::map<std::string_view, prometheus::Counter*> store_failures_;
  std::map<size_t, prometheus::Counter*> violations_;  // By Violation.Rule.

 public:
  explicit Metrics(const ServerOptions& options);

  // A repeated tick counts for nothing.
  void CountTick(const TickStats& stats, const v1::Frame& frame);
  // In Prometheus's text format.
  std::string ToText() const;

  prometheus::Counter& refusals(std::string_view limit) { return *refusals_.at(limit); }
  prometheus::Counter& denials(std::string_view reason) { return *denials_.at(reason); }
  prometheus::Counter& store_failures(std::string_view reason) {
    return *store_failures_.at(reason);
  }

  prometheus::Counter& ticks;
  prometheus::Counter& characters_solved;
  prometheus::Counter& sets_skipped;
  prometheus::Counter& received_bytes;
  prometheus::Counter& sent_bytes;
  prometheus::Counter& scenes_expired;
  prometheus::Counter& streams_stalled;
  prometheus::Counter& reload_failures;
  prometheus::Counter& scenes_stored;
  prometheus::Counter& scenes_taken_up;
  prometheus::Counter& scenes_lost;
  prometheus::Gauge& store_up;
  prometheus::Gauge& ready;
  prometheus::Gauge& tick_load;
  prometheus::Gauge& memory_bytes;
  prometheus::Gauge& certificate_expiry;
  prometheus::Gauge& scenes;
  prometheus::Gauge& sessions;
  prometheus::Gauge& streams;
  prometheus::Gauge& watches;
  prometheus::Gauge& calls;
  prometheus::Gauge& web_calls;
  prometheus::Gauge& web_connections;
  prometheus::Histogram& queue_seconds;
  prometheus::Histogram& decode_seconds;
  prometheus::Histogram& solve_seconds;
  prometheus::Histogram& encode_seconds;
};

}  // namespace sinew
