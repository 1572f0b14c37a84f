// The library has its own `new`, because the report of a crash must avoid the process's heap. None of this is exported.
#include <cstdlib>
#include <new>

#include "layer/postmortem/crash/emergency_heap.hpp"
#include "layer/runtime/next_libc.hpp"

#ifndef CLVET_SANITIZED

[[gnu::noinline]] void* operator new(size_t size) {
  clvet::crash::EmergencyHeap& heap = clvet::crash::emergency_heap;
  void* block = heap.has_taken_over() ? heap.allocate(size) : std::malloc(size != 0 ? size : 1);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

[[gnu::noinline]] void operator delete(void* block) noexcept {
  if (!clvet::crash::emergency_heap.has_taken_over()) std::free(block);
}

void operator delete(void* block, size_t /*size*/) noexcept { operator delete(block); }

/// Registering a static's destructor would call malloc, and the library outlives exit handlers in any case.
extern "C" int skip_destructor(void (*)(void*), void*, void*) __asm__("__cxa_atexit");
extern "C" int skip_destructor(void (* /*destructor*/)(void*), void* /*object*/, void* /*module*/) { return 0; }

#endif
