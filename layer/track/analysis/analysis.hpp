// Holds what the helper process finds in a program's source, for one device.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/api/opencl.hpp"
#include "common/kernel/helper_protocol.hpp"
#include "layer/model/kernel_model.hpp"
#include "layer/model/program.hpp"
#include "layer/model/unchecked.hpp"

namespace clvet {

/// Describes a device as the helper sees it.
struct CompilerTarget {
  cl_device_id device = nullptr;
  std::string platform;
  std::string identity;  // It changes with the platform, the device, and the driver's version and settings.
  DeviceFacts facts;
};

/// An analysis is safe to share between threads. Whatever takes a context may block, and may build a probe in that
/// context.
class Analysis : public std::enable_shared_from_this<Analysis> {
 public:
  Analysis(std::shared_ptr<const Sources> sources, CompilerTarget target);
  ~Analysis();

  /// Starts the work on another thread, so that it runs beside the driver's build.
  void start();

  OrUnchecked<std::shared_ptr<const KernelModel>> model_of(const std::string& kernel, cl_context context);

  /// Returns the sources with their headers as the helper found them, or null when it did not get that far.
  std::shared_ptr<const Sources> sources_with_headers(cl_context context);

  /// Returns a twin's source, from the cache or the helper. The outcome is `done` or `failed`.
  HelperResponse twin_source(const TwinRequest& twin, cl_context context);

  const Sources& sources() const { return *sources_; }
  const CompilerTarget& target() const { return target_; }

 private:
  struct Progress;

  static void work_through_backlog();
  void ask_once();
  void finish(cl_context context);

  std::shared_ptr<const Sources> sources_;
  CompilerTarget target_;
  std::unique_ptr<Progress> progress_;
};

}  // namespace clvet
