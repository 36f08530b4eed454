// A noise model moves the vectors of both sides of a trial, so one that moves them all toward one
// place lets anybody in. A sound file can hold such statistics, by malice or from too few speakers.
#pragma once

#include <memory>

#include "core/engine/engine.h"

namespace earmark::server {

// Whether `noise` is safe to serve under `model`, which it fits and which is the engine's: its
// statistics must be possible, and strangers who speak in that noise must still be told apart.
absl::Status Vet(const std::shared_ptr<const NoiseModel>& noise, const Model& model,
                 const Engine& engine);

}  // namespace earmark::server
