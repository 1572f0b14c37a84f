#include "layer/report/sinks.hpp"

#include <fcntl.h>
#include <spdlog/formatter.h>
#include <unistd.h>

#include <cerrno>

#include "common/base/files.hpp"
#include "common/base/uncancellable.hpp"

namespace clvet {
namespace {

/// spdlog's pattern formatter caches the time without a lock, and reads the time zone.
class AffixFormatter final : public spdlog::formatter {
 public:
  AffixFormatter(std::string_view prefix, std::string_view suffix) : prefix_(prefix), suffix_(suffix) {}

  void format(const spdlog::details::log_msg& message, spdlog::memory_buf_t& text) override {
    text.append(prefix_);
    text.append(message.payload);
    text.append(suffix_);
  }

  std::unique_ptr<spdlog::formatter> clone() const override {
    return std::make_unique<AffixFormatter>(prefix_, suffix_);
  }

 private:
  std::string_view prefix_;
  std::string_view suffix_;
};

}  // namespace

UnbufferedSink::UnbufferedSink(std::string_view prefix, std::string_view suffix)
    : base_sink(std::make_unique<AffixFormatter>(prefix, suffix)) {}

void UnbufferedSink::sink_it_(const spdlog::details::log_msg& message) {
  spdlog::memory_buf_t text;
  formatter_->format(message, text);
  write({text.data(), text.size()});
}

void StderrSink::write(std::string_view text) { write_all(STDERR_FILENO, text); }

void AppendingSink::write(std::string_view text) {
  if (path_.empty()) return;
  const Uncancellable uncancellable;
  const Descriptor file(open(path_.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600));
  if (!file || !write_all(*file, text)) on_failure_(errno);
}

spdlog::logger make_logger(std::string name, spdlog::sink_ptr sink, spdlog::level::level_enum level) {
  spdlog::logger logger(std::move(name), std::move(sink));
  logger.set_level(level);
  // The default handler would print through stdio, and the record would be lost unnoticed.
  logger.set_error_handler([](const std::string& /*what*/) { throw; });
  return logger;
}

}  // namespace clvet
