// The library's own `new` and `delete`. They are not exported, so the application keeps its own.
#include <cstdlib>
#include <new>

#include "layer/crash/spare_heap.hpp"
#include "layer/host/next_libc.hpp"

#ifndef CLVET_SANITIZED

[[gnu::noinline]] void* operator new(size_t size) {
  clvet::crash::SpareHeap& spare = clvet::crash::spare_heap;
  void* block = spare.has_taken_over() ? spare.allocate(size) : std::malloc(size != 0 ? size : 1);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

[[gnu::noinline]] void operator delete(void* block) noexcept {
  if (!clvet::crash::spare_heap.has_taken_over()) std::free(block);
}

void operator delete(void* block, size_t /*size*/) noexcept { operator delete(block); }

#endif
