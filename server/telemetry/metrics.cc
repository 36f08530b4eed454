#include "server/telemetry/metrics.h"

#include <ranges>
#include <utility>
#include <vector>

#include <prometheus/counter.h>
#include <prometheus/exposer.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>

namespace earmark::server {
namespace {

using Counters = prometheus::Family<prometheus::Counter>;
using Histograms = prometheus::Family<prometheus::Histogram>;
using Buckets = prometheus::Histogram::BucketBoundaries;

const Buckets kSeconds{0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025,
                       0.05,   0.1,     0.25,   0.5,   1,      2.5,   5,    10};
const Buckets kDecibels{-5, 0, 5, 10, 15, 20, 25, 30, 40};

class Gauges final : public prometheus::Collectable {
 public:
  explicit Gauges(std::function<Occupancy()> occupancy) : occupancy_(std::move(occupancy)) {}

  [[nodiscard]] std::vector<prometheus::MetricFamily> Collect() const override {
    const Occupancy now = occupancy_();
    return {Gauge("earmark_workers", "Calls that can be worked on at once", now.workers),
            Gauge("earmark_busy_workers", "Calls being worked on", now.load.busy_workers),
            Gauge("earmark_waiting_calls", "Calls in line for a worker", now.load.waiting_jobs),
            Gauge("earmark_waiting_bytes", "The size of those calls",
                  static_cast<double>(now.load.waiting_bytes)),
            Gauge("earmark_open_calls", "Calls and streams that have not ended", now.open_calls)};
  }

 private:
  static prometheus::MetricFamily Gauge(const char* name, const char* help, double value) {
    return {.name = name,
            .help = help,
            .type = prometheus::MetricType::Gauge,
            .metric = {prometheus::ClientMetric{.gauge = {value}}}};
  }

  const std::function<Occupancy()> occupancy_;
};

}  // namespace

struct Metrics::Families {
  Families() {
    for (const std::string_view name : kStageNames) {
      stages.push_back(&stage_seconds.Add({{"stage", std::string(name)}}, kSeconds));
    }
  }

  Counters& AddCounters(const char* name, const char* help) {
    return prometheus::BuildCounter().Name(name).Help(help).Register(registry);
  }
  Histograms& AddHistograms(const char* name, const char* help) {
    return prometheus::BuildHistogram().Name(name).Help(help).Register(registry);
  }

  prometheus::Registry registry;
  Counters& calls = AddCounters("earmark_calls_total", "Calls that have ended");
  Counters& decisions = AddCounters("earmark_decisions_total", "Verdicts that were sent");
  Counters& noises = AddCounters("earmark_compensated_probes_total",
                                 "Probes, by the noise model that was applied");
  Counters& reloads = AddCounters("earmark_reloads_total", "Reloads of models, keys and TLS files");
  Histograms& call_seconds = AddHistograms("earmark_call_seconds", "From arrival to answer");
  Histograms& stage_seconds = AddHistograms("earmark_stage_seconds", "A call's time in a stage");
  std::vector<prometheus::Histogram*> stages;  // Indexed by Stage.
  prometheus::Histogram& snr_db =
      AddHistograms("earmark_probe_snr_db", "The SNR of probes").Add({}, kDecibels);
};

Metrics::Metrics() : families_(std::make_shared<Families>()) {}

void Metrics::Count(const CallRecord& record) {
  const std::string method(record.method);
  families_->calls
      .Add({{"method", method},
            {"code", absl::StatusCodeToString(record.outcome.code())},
            {"reason", ReasonOf(record.outcome)}})
      .Increment();
  families_->call_seconds.Add({{"method", method}}, kSeconds).Observe(record.elapsed.count());
  for (const auto& [histogram, spent] : std::views::zip(families_->stages, record.stages)) {
    if (spent.count() > 0) histogram->Observe(std::chrono::duration<double>(spent).count());
  }

  const Report& report = record.report;
  if (report.decision.empty()) return;
  families_->decisions.Add({{"method", method}, {"decision", std::string(report.decision)}})
      .Increment();
  if (report.snr_db) families_->snr_db.Observe(*report.snr_db);
  if (!report.noise_model.empty()) {
    families_->noises.Add({{"noise_model", report.noise_model}}).Increment();
  }
}

void Metrics::CountReload(std::string_view part, bool succeeded) {
  families_->reloads.Add({{"part", std::string(part)}, {"outcome", succeeded ? "ok" : "failed"}})
      .Increment();
}

absl::StatusOr<Metrics::Page> Metrics::Serve(const ListenAddress& address,
                                             std::function<Occupancy()> occupancy) const {
  struct Server {
    explicit Server(const ListenAddress& address) : exposer(address.ToString()) {}

    std::shared_ptr<prometheus::Collectable> counted;
    std::shared_ptr<prometheus::Collectable> gauges;
    prometheus::Exposer exposer;  // It does not keep the two alive.
  };
  try {
    const auto server = std::make_shared<Server>(address);
    server->counted = {families_, &families_->registry};
    server->gauges = std::make_shared<Gauges>(std::move(occupancy));
    server->exposer.RegisterCollectable(server->counted);
    server->exposer.RegisterCollectable(server->gauges);
    return Page{.address = address.WithPort(server->exposer.GetListeningPorts().at(0)),
                .server = server};
  } catch (const std::exception&) {
    return CannotListen(address, "--metrics-listen");
  }
}

}  // namespace earmark::server
