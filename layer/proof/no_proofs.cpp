// Without the evaluator, no site is proven.
#if !__has_include("layer/proof/verdict.hpp")
#include "layer/proof/prover.hpp"

namespace clvet::proof {

struct Prover::Impl {
  std::vector<uint32_t> sites;
};

Prover::Prover(std::shared_ptr<const ProgramInfo>, const KernelInfo& kernel) : impl_(new Impl{kernel.sites}) {}
Prover::~Prover() = default;

std::shared_ptr<const Verdict> Prover::prove(const NDRange&, std::span<const Argument> arguments) {
  const Footprint anything{{0, UINT64_MAX}};
  return std::make_shared<Verdict>(Verdict{impl_->sites, {}, {arguments.size(), {anything, anything}}});
}

}  // namespace clvet::proof
#endif
