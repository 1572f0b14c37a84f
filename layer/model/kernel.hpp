// Models kernels and their arguments.
#pragma once

#include <array>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "layer/model/kernel_model.hpp"
#include "layer/model/memory.hpp"
#include "layer/model/program.hpp"
#include "layer/model/unchecked.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet {

struct KernelTally;

struct KernelArgument {
  enum class Kind : uint8_t {
    unset,
    value,
    object,  // a memory object, a sampler or a device queue
    null,
    local,
    svm,     // any address: of SVM, of USM, or of a buffer on its device
    opaque,  // set through an extension
  };

  /// Names the function that set an address, which clvet must use to set it on a kernel of its own.
  struct Setter {
    CallId call = CallId::SetKernelArgSVMPointer;
    void* function = nullptr;  // for an extension's
  };

  /// Returns the memory object or SVM allocation, if it is one.
  const Memory* memory() const {
    return object && object->type == ObjectType::memory ? static_cast<const Memory*>(object.get()) : nullptr;
  }
  std::span<const std::byte> value() const { return std::as_bytes(std::span(bytes)); }

  Kind kind = Kind::unset;
  size_t size = 0;                       // as given; for local memory, its size
  std::string bytes;                     // as given: the value, or the handle
  std::shared_ptr<const Object> object;  // for SVM its allocation, or null when the pointer is in none
  const void* svm_pointer = nullptr;
  CallStack call_stack;
  Setter setter;
};

/// Pairs each kind of USM with the name by which clSetKernelExecInfo allows indirect access to it.
inline constexpr std::array<std::pair<UsmKind, cl_kernel_exec_info>, 3> kIndirectAccessNames{{
    {UsmKind::host, CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL},
    {UsmKind::device, CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL},
    {UsmKind::shared, CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL},
}};

/// Says whether this name of clSetKernelExecInfo takes a list of pointers.
constexpr bool names_pointer_list(cl_kernel_exec_info name) {
  return name == CL_KERNEL_EXEC_INFO_SVM_PTRS || name == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL ||
         name == CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT;
}

/// Holds what clSetKernelExecInfo has said of a kernel.
struct KernelDeclarations {
  /// Returns the pointers of all of the lists.
  std::vector<const void*> declared_pointers() const;

  static uint8_t bit_of(UsmKind kind) { return static_cast<uint8_t>(1U << static_cast<unsigned>(kind)); }
  bool has_indirect_access(UsmKind kind) const { return (indirect_access & bit_of(kind)) != 0; }

  friend bool operator==(const KernelDeclarations&, const KernelDeclarations&) = default;

  std::map<cl_kernel_exec_info, std::vector<const void*>> declared;  // Each call replaces the list of its name.
  bool declared_system_svm = false;
  uint8_t indirect_access = 0;      // a bit for each kind of USM that the kernel may reach without a declaration
  bool reaches_undeclared = false;  // an extension allows it to
};

/// Holds what the application has set on a kernel. Launches share it, so a tracker copies a shared one to change it.
struct KernelBindings : KernelDeclarations {
  /// Says whether clvet could set all of it on a kernel object of its own. It cannot repeat an extension's part.
  bool can_be_repeated() const;

  std::vector<KernelArgument> arguments;
};

/// Describes how an argument came to have its value.
struct ArgumentHistory {
  /// Describes a thread whose value was replaced by another thread's before it launched.
  struct Displaced {
    uint32_t thread;
    CallStack call_stack;
  };

  uint32_t thread = 0;            // that set it
  mutable bool launched = false;  // by that thread
  bool passed_checks = false;     // The call that set it had no finding, and the driver took it.
  CallStack failed_stack;         // the latest attempt, if it failed
  cl_int failed_status = CL_SUCCESS;
  std::vector<Displaced> displaced;
};

/// Describes a kernel on one device that its program was built for.
struct KernelTarget {
  /// Returns null when `model_or_reason` has a reason.
  const KernelModel* model() const {
    const auto* found = std::get_if<std::shared_ptr<const KernelModel>>(&model_or_reason);
    return found != nullptr ? found->get() : nullptr;
  }

  std::shared_ptr<const Device> device;
  size_t max_group_size = 0;
  std::array<size_t, 3> required_group_size{};
  uint64_t own_local_memory = 0;  // before any argument
  bool uniform_groups = true;     // whether the local size must divide the global size
  std::shared_ptr<Analysis> analysis;
  OrUnchecked<std::shared_ptr<const KernelModel>> model_or_reason;
};

/// Holds what is fixed when a kernel is made, and so can be read without the lock.
struct KernelFunction {
  const std::string* name = nullptr;  // It is demangled, and lives as long as the process.
  std::string symbol;                 // The driver knows the kernel by this name.
  KernelTally* tally = nullptr;
  bool selected = true;  // by --kernels
  uint32_t parameter_count = 0;
  const KernelInfo* signature = nullptr;
  std::vector<KernelTarget> targets;
  std::vector<cl_kernel_arg_address_qualifier> qualifiers;  // from the driver, if it tells and there is no signature
};

struct Kernel : Object, KernelFunction {
  static constexpr ObjectType kType = ObjectType::kernel;

  Kernel() : Object(kType) {}

  cl_kernel id() const { return static_cast<cl_kernel>(handle); }
  const Program& program() const { return static_cast<const Program&>(*parent); }
  const KernelTarget* target_for(const Device& device) const { return entry_for_device(targets, device); }

  /// Returns the parameter from the source. It is null unless all devices agree on the parameters' kinds and sizes.
  const Parameter* parameter(size_t index) const {
    return signature != nullptr && index < parameter_count ? &signature->parameters[index] : nullptr;
  }

  bool takes_struct(size_t index) const {
    return parameter(index) != nullptr && !parameter(index)->layout.members.empty();
  }

  bool takes_constant_pointer(size_t index) const {
    if (const Parameter* known = parameter(index))
      return known->kind == ParameterKind::pointer && known->space == AddressSpace::constant;
    return !qualifiers.empty() && qualifiers[index] == CL_KERNEL_ARG_ADDRESS_CONSTANT;
  }

  /// Returns text such as "'points' (argument 0)", or "argument 0" when its name is not known.
  std::string describe_argument(size_t index) const;

  /// Notes that the calling thread sets an argument or launches.
  void note_thread() {
    if (std::exchange(last_thread, thread_number()) != thread_number()) ++changes;
  }

  std::shared_ptr<const KernelBindings> bindings;
  std::vector<ArgumentHistory> history;  // by parameter
  uint64_t changes = 0;                  // of its declarations and of its last thread
  mutable uint32_t recorded_name = 0;    // the flight recorder's note of it
  uint32_t last_thread = 0;
  uint32_t thread_in_call = 0;  // that is setting an argument now
  CallStack stack_in_call;
};

}  // namespace clvet
