#include <fmt/format.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <utility>

#include "common/formats/recorder_format.hpp"

namespace clvet {

std::string describe(const RecordedCall& call) {
  std::vector<std::string> arguments;
  arguments.reserve(call.arguments.size());
  for (const RecordedArgument& argument : call.arguments) arguments.push_back(argument.name + "=" + argument.value);
  const std::string text = fmt::format("{}({})", call.name, fmt::join(arguments, ", "));
  return call.in_progress() ? text : text + " = " + call.result;
}

std::string signal_name(int number) {
  constexpr std::pair<int, const char*> kNames[] = {
      {SIGHUP, "SIGHUP"},   {SIGINT, "SIGINT"},   {SIGQUIT, "SIGQUIT"}, {SIGILL, "SIGILL"},   {SIGTRAP, "SIGTRAP"},
      {SIGABRT, "SIGABRT"}, {SIGBUS, "SIGBUS"},   {SIGFPE, "SIGFPE"},   {SIGKILL, "SIGKILL"}, {SIGUSR1, "SIGUSR1"},
      {SIGSEGV, "SIGSEGV"}, {SIGUSR2, "SIGUSR2"}, {SIGPIPE, "SIGPIPE"}, {SIGALRM, "SIGALRM"}, {SIGTERM, "SIGTERM"},
      {SIGXCPU, "SIGXCPU"}, {SIGXFSZ, "SIGXFSZ"}, {SIGSYS, "SIGSYS"}};
  for (const auto& [known, name] : kNames) {
    if (known == number) return name;
  }
  return fmt::format("signal {}", number);
}

std::string recorder::to_log_line(const RecordOrigin& origin, const RecordedCall& call) {
  using Json = nlohmann::ordered_json;
  Json record{{"type", "call"}, {"run", origin.run}, {"pid", origin.pid}};
  if (!origin.host.empty()) record["host"] = origin.host;
  if (origin.rank) record["rank"] = *origin.rank;
  record["sequence"] = call.sequence;
  record["thread"] = call.thread;
  record["time"] = call.entered;
  record["duration"] = call.left.value_or(call.entered) - call.entered;
  record["name"] = call.name;
  Json arguments = Json::object();
  for (const RecordedArgument& argument : call.arguments) arguments[argument.name] = argument.value;
  record["arguments"] = std::move(arguments);
  record["result"] = call.result;
  record["failed"] = call.failed;
  record["objects"] = call.objects;
  if (!call.queue.empty()) record["queue"] = call.queue;
  if (!call.kernel.empty()) record["kernel"] = call.kernel;
  if (!call.stack.empty()) record["site"] = place_of(call.stack.front());
  return record.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace clvet
