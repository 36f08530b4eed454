#include "server/rpc/log.h"

#include <array>

#include <spdlog/sinks/stdout_color_sinks.h>
#include <spdlog/spdlog.h>

namespace earmark::server {

void WriteLog(LogLevel level, std::string_view line) {
  static constexpr std::array kLevels = {spdlog::level::info, spdlog::level::warn,
                                         spdlog::level::err};
  // Never destroyed, because gRPC's threads may log while the program ends.
  static auto& logger =
      *new spdlog::logger("earmark", std::make_shared<spdlog::sinks::stderr_color_sink_mt>());
  logger.log(kLevels.at(std::to_underlying(level)),
             spdlog::string_view_t(line.data(), line.size()));
}

}  // namespace earmark::server
