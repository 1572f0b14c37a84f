// Keeps the twins of each kernel. They are built when a launch first needs them, and there are few.
#pragma once

#include <memory>
#include <string>

#include "common/kernel/twin_source.hpp"
#include "layer/launch/twin/owned_handle.hpp"
#include "layer/model/command.hpp"

namespace clvet::twin {

struct Variant {
  TwinRequest request;
  std::shared_ptr<const TwinSource> source;  // without its text
  Owned<cl_program> program;                 // null when there is nothing to check, or `failure` says why
  std::optional<Unchecked> failure;
};

/// Returns a variant that checks at least the sites in `wanted`. Call it with no lock held, since it may build.
std::shared_ptr<const Variant> variant_for(const Launch& launch, TwinRequest wanted);

/// Holds a kernel object of a variant, for one thread to set arguments on. It lives as long as the application's
/// kernel, since some drivers keep a kernel's arguments alive.
class TwinKernel {
 public:
  TwinKernel(const Kernel& original, const Variant& variant);
  ~TwinKernel();
  TwinKernel(const TwinKernel&) = delete;
  TwinKernel& operator=(const TwinKernel&) = delete;

  /// Returns null when the driver would not make the kernel.
  cl_kernel get() const { return kernel_.get(); }

 private:
  const Kernel& original_;
  const Variant& variant_;
  Owned<cl_kernel> kernel_;
};

/// Drops the twins of a program or a kernel that is being destroyed. The caller holds the state's lock.
void drop_twins_of(const Object& object);

}  // namespace clvet::twin
