// Takes a kernel from its source to a verdict, without a driver.
#pragma once

#include <stdexcept>
#include <string>

#include "compiler/opencl_c/serve.hpp"
#include "prover/prover.hpp"

namespace clvet::proof {

inline std::shared_ptr<const ProgramInfo> analyse_units(const std::vector<std::string>& sources,
                                                        const std::string& options = "") {
  std::vector<TranslationUnit> units;
  units.reserve(sources.size());
  for (const std::string& source : sources) units.push_back({.source = source, .options = options});
  HelperResponse response = compiler::serve(
      {.units = units, .device = {.opencl_version = 200, .extensions = {"cl_khr_fp64"}}, .may_probe = false});
  if (response.outcome != HelperResponse::Outcome::done) throw std::runtime_error(response.failure);
  if (!response.unread_kernels.empty()) throw std::runtime_error(response.unread_kernels.begin()->second);
  return std::make_shared<ProgramInfo>(std::move(response.program));
}

inline std::shared_ptr<const ProgramInfo> analyse(const std::string& source, const std::string& options = "") {
  return analyse_units({source}, options);
}

/// Arguments are given in order.
class TestLaunch {
 public:
  using Sizes = std::vector<uint64_t>;

  explicit TestLaunch(Sizes global, Sizes local = {}, Sizes offset = {}) {
    range.dimensions = global.size();
    range.local_given = !local.empty();
    range.group_limit = 256;
    std::ranges::copy(global, range.global.begin());
    std::ranges::copy(local, range.local.begin());
    std::ranges::copy(offset, range.offset.begin());
  }

  TestLaunch& pointer(const Argument& argument) {
    arguments.push_back(argument);
    return *this;
  }
  TestLaunch& bytes(uint64_t size) { return pointer({.size = size, .alignment = 128}); }
  TestLaunch& ints(uint64_t count) { return bytes(count * 4); }
  TestLaunch& image(uint64_t width, uint64_t height) {
    return pointer({.size = width * height * 4, .image_extent = {width, height, 1}});
  }

  template <class T>
  TestLaunch& value(const T& value) {
    auto copy = std::make_shared<T>(value);
    values_.push_back(copy);
    return pointer({.value = std::as_bytes(std::span(copy.get(), 1))});
  }

  Verdict prove(const std::shared_ptr<const ProgramInfo>& program, size_t kernel = 0) const {
    return *Prover(program, program->kernels.at(kernel), options).prove(range, arguments);
  }

  Prover::Options options{.find_exclusive = true, .proves_deep_checks = true, .finds_races = true};
  NDRange range;
  std::vector<Argument> arguments;

 private:
  std::vector<std::shared_ptr<void>> values_;
};

/// Gives "proven", "unknown", or "bad" when there is a witness.
inline std::string outcome(const Verdict& verdict) {
  if (!verdict.faults.empty()) return "bad";
  return verdict.unproven_sites.empty() ? "proven" : "unknown";
}

}  // namespace clvet::proof
