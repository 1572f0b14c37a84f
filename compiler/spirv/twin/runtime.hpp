// Writes the functions that a twin's checks call. They report as compiler/device/*.cl does for OpenCL C.
#pragma once

#include "compiler/spirv/twin/lookup.hpp"
#include "compiler/spirv/twin/plan.hpp"

namespace clvet::compiler::spirv {

class Runtime {
 public:
  Runtime(const TwinPlan& plan, Declarations& declarations);

  /// Gives a new work-item's state, and notes the local size in the report.
  Operand begin(Body& body, Operand report) const;
  /// PoCL 7 compiles a kernel by continuations if a loop in it has a barrier and two exits. This one never runs.
  static void ask_for_continuations(Body& body, Operand report);

  /// Gives whether the access is to happen.
  Operand check(const Context& context, const Effect& effect, Operand slot, const Origin& origin, Operand address,
                Operand width) const;
  /// Gives whether a loop may go round again, where the program wants it to. `trips` is null if no group waits in it.
  Operand goes_on(const Context& context, uint32_t slot, Operand wants_to, const Operand* trips) const;

  void write_functions(Words& functions) const;

  const Lookup lookup;

 private:
  Operand size(Body& body, spv::BuiltIn which, std::string_view name, uint32_t axis) const;
  Operand work_item(Body& body) const;
  /// The first argument is the report.
  Operand call_rarely(Id function, Id result_type, const std::vector<Operand>& arguments) const;
  void record(Operand report, Operand slot, Operand kind, Operand object, Operand first, Operand second) const;
  void write_record(Words& functions) const;
  void write_diagnose(Words& functions) const;
  void write_check(Words& functions) const;
  void write_count_trip(Words& functions) const;
  void write_poll_skips(Words& functions) const;

  const TwinPlan& plan_;
  Declarations& declarations_;
  Id record_;
  Id diagnose_;
  Id check_;
  Id count_trip_;
  Id poll_skips_;
};

}  // namespace clvet::compiler::spirv
