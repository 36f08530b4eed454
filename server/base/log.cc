#include "server/base/log.h"

#include <array>
#include <ranges>
#include <utility>

#include <nlohmann/json.hpp>
#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

namespace earmark::server {
namespace {

spdlog::logger* NewLogger() {
  auto* logger = new spdlog::logger("earmark", std::make_shared<spdlog::sinks::stderr_sink_mt>());
  logger->set_pattern(R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v)",
                      spdlog::pattern_time_type::utc);
  return logger;
}

}  // namespace

void Log(LogLevel level, std::string_view message, std::initializer_list<LogField> fields) {
  static constexpr std::array kLevels = {spdlog::level::info, spdlog::level::warn,
                                         spdlog::level::err};
  // Never destroyed, because gRPC's threads may log while the program ends.
  static spdlog::logger& logger = *NewLogger();

  nlohmann::ordered_json object{{"message", message}};
  for (const LogField& field : fields) {
    std::visit(
        [&]<typename Value>(const Value& value) {
          if constexpr (std::ranges::range<Value>) {
            if (value.empty()) return;
          }
          object[std::string(field.name)] = value;
        },
        field.value);
  }
  const std::string line = object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
  // The pattern has opened the object.
  logger.log(kLevels.at(std::to_underlying(level)),
             spdlog::string_view_t(line.data() + 1, line.size() - 1));
}

}  // namespace earmark::server
