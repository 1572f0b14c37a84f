#include "layer/runtime/interrupted.hpp"

#include <unwind.h>

#include <csignal>

#include "layer/runtime/safe_memory.hpp"

namespace clvet {
namespace {

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* data) {
  RawStack& stack = *static_cast<RawStack*>(data);
  int was_interrupted = 0;
  const uintptr_t address = _Unwind_GetIPInfo(context, &was_interrupted);
  if (address == 0 || (stack.depth == 0 && was_interrupted == 0)) return _URC_NO_REASON;
  stack.addresses[stack.depth++] = address + was_interrupted;
  return stack.depth < stack.addresses.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

void RawStack::capture() { _Unwind_Backtrace(add_frame, this); }

#if defined(__x86_64__)

CpuAccess cpu_access_of(const ucontext_t& context) {
  constexpr greg_t kPageFault = 14;
  constexpr greg_t kWriteBit = 1 << 1;
  constexpr greg_t kFetchBit = 1 << 4;
  const greg_t* registers = context.uc_mcontext.gregs;
  if (registers[REG_TRAPNO] != kPageFault) return CpuAccess::unknown;
  if ((registers[REG_ERR] & kFetchBit) != 0) return CpuAccess::execute;
  return (registers[REG_ERR] & kWriteBit) != 0 ? CpuAccess::write : CpuAccess::read;
}

uintptr_t instruction_of(const ucontext_t& context) { return context.uc_mcontext.gregs[REG_RIP]; }
uintptr_t stack_pointer_of(const ucontext_t& context) { return context.uc_mcontext.gregs[REG_RSP]; }

void undo_wild_call(ucontext_t& context) {
  greg_t* registers = context.uc_mcontext.gregs;
  registers[REG_RIP] = try_read<greg_t>(reinterpret_cast<const void*>(registers[REG_RSP])).value_or(1) - 1;
  registers[REG_RSP] += sizeof(greg_t);
}

#elif defined(__aarch64__)

CpuAccess cpu_access_of(const ucontext_t& context) {
  constexpr uint64_t kDataAbort = 0x24;
  constexpr uint64_t kInstructionAbort = 0x20;
  constexpr uint64_t kWriteBit = 1 << 6;
  const unsigned char* at = context.uc_mcontext.__reserved;
  for (const _aarch64_ctx* record; (record = reinterpret_cast<const _aarch64_ctx*>(at))->size != 0;
       at += record->size) {
    if (record->magic != ESR_MAGIC) continue;
    const uint64_t syndrome = reinterpret_cast<const esr_context*>(record)->esr;
    const uint64_t kind = syndrome >> 26 & 0x3f;
    if (kind == kInstructionAbort) return CpuAccess::execute;
    if (kind == kDataAbort) return (syndrome & kWriteBit) != 0 ? CpuAccess::write : CpuAccess::read;
  }
  return CpuAccess::unknown;
}

uintptr_t instruction_of(const ucontext_t& context) { return context.uc_mcontext.pc; }
uintptr_t stack_pointer_of(const ucontext_t& context) { return context.uc_mcontext.sp; }
void undo_wild_call(ucontext_t& context) { context.uc_mcontext.pc = context.uc_mcontext.regs[30] - 1; }

#else

CpuAccess cpu_access_of(const ucontext_t&) { return CpuAccess::unknown; }
uintptr_t instruction_of(const ucontext_t&) { return 0; }
uintptr_t stack_pointer_of(const ucontext_t&) { return 0; }
void undo_wild_call(ucontext_t&) {}

#endif

}  // namespace clvet
