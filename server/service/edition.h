#pragma once

#include <map>
#include <mutex>
#include <string>

#include "core/engine/engine.h"
#include "server/noise/catalog.h"
#include "server/service/stored_gallery.h"

namespace earmark::server {

// A tenant's part of the store, and what is kept in memory of it. Thread-safe.
struct TenantView {
  TenantView(const Engine& engine, const Tenant& tenant, const NoiseLimits& limits)
      : speakers(tenant), noises(engine, tenant, limits), gallery(engine, tenant) {}

  const SpeakerTable speakers;
  NoiseCatalog noises;
  StoredGallery gallery;
};

// One set of models, with everything that was derived from them. A reload makes another, and a
// call keeps the one that it began with. Thread-safe. The database must outlive it.
class Edition {
 public:
  Edition(Engine engine, Database& database, const NoiseLimits& limits)
      : engine_(std::move(engine)), database_(database), limits_(limits) {}

  [[nodiscard]] const Engine& engine() const { return engine_; }
  [[nodiscard]] bool HasModelsOf(const Engine& other) const;

  TenantView& ViewOf(const std::string& tenant);

 private:
  const Engine engine_;
  Database& database_;
  const NoiseLimits limits_;
  std::mutex mutex_;
  std::map<std::string, std::unique_ptr<TenantView>> views_;
};

}  // namespace earmark::server
