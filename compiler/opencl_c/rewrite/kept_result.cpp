#include "compiler/opencl_c/rewrite/kept_result.hpp"

#include "compiler/opencl_c/analysis/tree.hpp"

namespace clvet::compiler {

void declare_kept_result(Rewriter& rewriter) {
  const clang::QualType type = rewriter.function().getReturnType();
  if (type->isVoidType()) return;
  // OpenCL C refuses `{0}` for a vector, and for a structure that starts with one.
  rewriter.declare(declaration(rewriter.result_type(), "__clv_result", type->isRecordType() ? "{}" : "0") + "\n");
}

Code keep_result(const clang::ReturnStmt& exit, Rewriter& rewriter, Provenance& provenance) {
  const clang::QualType type = rewriter.function().getReturnType();
  const Code value = provenance.render_result(exit);
  if (type->isVoidType() || value.empty()) return value + "; ";
  if (is_assignable(type)) return "__clv_result = (" + value + "); ";
  return fill_in(
      "{ $type __clv_value = ($value); "
      "__clv_copy_bytes((__private uchar*)&__clv_result, (__private uchar*)&__clv_value, sizeof __clv_value); } ",
      {{"type", rewriter.result_type()}, {"value", value}});
}

Code return_kept_result(const Rewriter& rewriter) {
  return rewriter.function().getReturnType()->isVoidType() ? "" : "return __clv_result;\n";
}

}  // namespace clvet::compiler
