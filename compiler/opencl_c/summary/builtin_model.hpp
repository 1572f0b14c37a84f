// Models the built-ins that touch memory or ask about the launch. Those that only compute are in numbers.hpp.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "compiler/opencl_c/summary/access_recorder.hpp"

namespace clvet::compiler {

class BuiltinModel {
 public:
  BuiltinModel(Execution& execution, Memory& memory, AccessRecorder& recorder)
      : catalog_(execution.catalog),
        types_(execution.types),
        graph_(execution.graph),
        numbers_(execution.numbers),
        memory_(memory),
        recorder_(recorder) {}

  /// Records the call's accesses and gives its result.
  Value evaluate_builtin(const clang::CallExpr& call, std::span<const Operand> arguments);

 private:
  void record_builtin(const SiteNode& site, const clang::CallExpr& call, std::span<const Operand> arguments);
  void record_image(const SiteNode& site, const Operand& image, const Operand* sampler, const Operand& coordinates);
  NodeId work_item_function(std::string_view name, std::span<const Operand> arguments);
  std::optional<Value> image_query(std::string_view name, const clang::CallExpr& call, const Operand& image);

  const Catalog& catalog_;
  Types& types_;
  Graph& graph_;
  Numbers& numbers_;
  Memory& memory_;
  AccessRecorder& recorder_;
};

}  // namespace clvet::compiler
