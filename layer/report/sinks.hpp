// These spdlog sinks write to the terminal and the log. spdlog's own sinks do not suit a guest in another program's
// process: they use stdio, keep a descriptor open, and hold mutexes that a fork or a crash can leave locked.
//
// These sinks need no lock, because each message is one write and the formatter has no state.
#pragma once

#include <spdlog/details/null_mutex.h>
#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>

#include <memory>
#include <string>

namespace clvet {

/// Writes each message between a prefix and a suffix, in one piece.
class UnbufferedSink : public spdlog::sinks::base_sink<spdlog::details::null_mutex> {
 protected:
  /// The prefix and the suffix must outlive the sink.
  explicit UnbufferedSink(std::string_view prefix = {}, std::string_view suffix = {});

 private:
  virtual void write(std::string_view text) = 0;

  void sink_it_(const spdlog::details::log_msg& message) final;
  void flush_() final {}
};

/// Bypasses stdio, because the application's stderr may be buffered, wide or locked.
class StderrSink final : public UnbufferedSink {
 public:
  explicit StderrSink(std::string_view prefix = {}, std::string_view suffix = {}) : UnbufferedSink(prefix, suffix) {}

 private:
  void write(std::string_view text) override;
};

/// Opens its file for each message, because applications close and reuse descriptors. Without a path it writes nothing.
class AppendingSink final : public UnbufferedSink {
 public:
  using FailureHandler = void (*)(int error);

  explicit AppendingSink(FailureHandler on_failure) : on_failure_(on_failure) {}

  const std::string& path() const { return path_; }
  /// No other thread may be logging.
  void set_path(std::string path) { path_ = std::move(path); }

 private:
  void write(std::string_view text) override;

  FailureHandler on_failure_;
  std::string path_;
};

/// The logger stays out of spdlog's registry, which has a static destructor. It passes exceptions on to its caller.
spdlog::logger make_logger(std::string name, spdlog::sink_ptr sink,
                           spdlog::level::level_enum level = spdlog::level::info);

}  // namespace clvet
