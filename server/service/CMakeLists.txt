earmark_library(service
  SOURCES attempts.cc call.cc claim.cc edition.cc messages.cc noise_models.cc scoring.cc
          service.cc speakers.cc stored_gallery.cc stream_session.cc wire.cc
  USES earmark::api_protos earmark::engine earmark::noise_catalog earmark::server_base
       earmark::store)
set_source_files_properties(service.cc PROPERTIES
  COMPILE_DEFINITIONS EARMARK_VERSION="${PROJECT_VERSION}")
