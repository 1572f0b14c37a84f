#include "layer/launch/twin/variants.hpp"

#include <algorithm>
#include <iterator>
#include <map>

#include "layer/launch/twin/builder.hpp"
#include "layer/model/state.hpp"
#include "layer/runtime/thread.hpp"

namespace clvet::twin {
namespace {

// Each variant checks all that the earlier ones do. After this many, the next one checks everything.
constexpr size_t kMaxPartialVariants = 2;

struct ProgramTwins {
  auto& of(const Launch& launch) {
    return by_model[std::get<std::shared_ptr<const KernelModel>>(launch.target->model_or_reason)];
  }

  std::map<std::shared_ptr<const KernelModel>, std::vector<std::shared_ptr<const Variant>>> by_model;
};

struct IdleKernels {
  std::multimap<const Variant*, Owned<cl_kernel>> by_variant;
};

bool has_same_checks(const TwinRequest& a, const TwinRequest& b) {
  return a.deep == b.deep && a.misaligned_arguments == b.misaligned_arguments && a.large_groups == b.large_groups;
}

/// Finds a variant that will do, or else widens `wanted` to the next one.
std::shared_ptr<const Variant> find_or_widen(const Launch& launch, TwinRequest& wanted) {
  const LockedState state;
  const TwinRequest* latest = nullptr;
  size_t count = 0;
  for (const auto& variant : launch.kernel->program().attached.get<ProgramTwins>().of(launch)) {
    if (!has_same_checks(variant->request, wanted)) continue;
    if (std::ranges::includes(variant->request.checked_sites, wanted.checked_sites)) return variant;
    latest = &variant->request;
    ++count;
  }
  if (count >= kMaxPartialVariants) {
    wanted.checked_sites = launch.info().sites;
  } else if (latest != nullptr) {
    std::vector<uint32_t> both;
    std::ranges::set_union(latest->checked_sites, wanted.checked_sites, std::back_inserter(both));
    wanted.checked_sites = std::move(both);
  }
  return nullptr;
}

std::shared_ptr<const Variant> make_variant(const Launch& launch, TwinRequest request) {
  auto variant = std::make_shared<Variant>();
  const Context& context = *launch.kernel->context;
  Analysis& analysis = *launch.target->analysis;
  request.kernel = launch.kernel->symbol;
  HelperResponse response = analysis.twin_source(request, context.id());
  variant->request = std::move(request);
  if (response.outcome != HelperResponse::Outcome::done) {
    variant->failure = Unchecked{Unchecked::Cause::twin_not_written, std::move(response.failure)};
    return variant;
  }
  const std::vector<std::string> units = std::exchange(response.twin.units, {});
  if (!response.twin.slots.empty()) {
    auto built = build_twin(context, analysis, variant->request, units, launch.program_info().is_spirv);
    if (auto* program = std::get_if<Owned<cl_program>>(&built)) {
      variant->program = std::move(*program);
    } else {
      variant->failure = std::get<Unchecked>(std::move(built));
    }
  }
  variant->source = std::make_shared<const TwinSource>(std::move(response.twin));
  return variant;
}

}  // namespace

std::shared_ptr<const Variant> variant_for(const Launch& launch, TwinRequest wanted) {
  if (auto known = find_or_widen(launch, wanted)) return known;
  auto variant = make_variant(launch, std::move(wanted));
  const LockedState state;
  launch.kernel->program().attached.get<ProgramTwins>().of(launch).push_back(variant);
  return variant;
}

TwinKernel::TwinKernel(const Kernel& original, const Variant& variant) : original_(original), variant_(variant) {
  {
    const LockedState state;
    if (auto idle = original.attached.get<IdleKernels>().by_variant.extract(&variant))
      kernel_ = std::move(idle.mapped());
  }
  if (!kernel_) kernel_ = Owned(driver().clCreateKernel(variant.program.get(), original.symbol.c_str(), nullptr));
}

TwinKernel::~TwinKernel() {
  const LockedState state;
  if (kernel_ && !original_.destroyed)
    original_.attached.get<IdleKernels>().by_variant.emplace(&variant_, std::move(kernel_));
}

void drop_twins_of(const Object& object) {
  if (auto* kernels = object.attached.find<IdleKernels>()) *kernels = {};
  if (auto* twins = object.attached.find<ProgramTwins>()) *twins = {};
}

}  // namespace clvet::twin
