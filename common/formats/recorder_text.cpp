#include <fmt/format.h>

#include <csignal>
#include <utility>

#include <array>
#include "common/formats/recorder.hpp"

namespace clvet {

std::string describe(const RecordedCall& call) {
  std::vector<std::string> arguments;
  arguments.reserve(call.arguments.size());
  for (const RecordedArgument& argument : call.arguments) arguments.push_back(argument.name + "=" + argument.value);
  const std::string text = fmt::format("{}({})", call.name, fmt::join(arguments, ", "));
  return call.in_progress() ? text : text + " = " + call.result;
}

std::string_view name_of(Progress progress) {
  constexpr std::array<std::string_view, 5> kNames{"unknown", "ended", "running", "perhaps running", "waiting"};
  return kNames[static_cast<size_t>(progress)];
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

}  // namespace clvet
