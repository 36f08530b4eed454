#include "server/service/edition.h"

#include <algorithm>

#include "core/model/model_file.h"

namespace earmark::server {

bool Edition::HasModelsOf(const Engine& other) const {
  return std::ranges::equal(engine_.models(), other.models(), {}, SerializeModel, SerializeModel);
}

TenantView& Edition::ViewOf(const std::string& tenant) {
  const std::scoped_lock lock(mutex_);
  auto& [name, view] = *views_.try_emplace(tenant).first;
  if (!view) view = std::make_unique<TenantView>(engine_, Tenant{database_, name}, limits_);
  return *view;
}

}  // namespace earmark::server
