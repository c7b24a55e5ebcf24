// The program's operator new, which tells a HeapMeter what a rig takes as it compiles. It is malloc
// and nothing more while no meter runs. The linker leaves this file out of a program that has its
// own, so it must define nothing else.
#include <malloc.h>

#include <cstdlib>
#include <new>

#include "solvers/base/host.h"

namespace {

void* TryAllocate(size_t size, std::align_val_t alignment = {}) noexcept {
  const auto align = static_cast<size_t>(alignment);
  void* block = align <= alignof(std::max_align_t) ? std::malloc(size) : memalign(align, size);
  if (sinew::HeapMeter* meter = sinew::HeapMeter::Running()) {
    meter->Count(static_cast<int64_t>(malloc_usable_size(block)));
  }
  return block;
}

void* Allocate(size_t size, std::align_val_t alignment = {}) {
  while (true) {
    if (void* block = TryAllocate(size, alignment)) return block;
    const std::new_handler handler = std::get_new_handler();
    if (handler == nullptr) throw std::bad_alloc();
    handler();
  }
}

void Free(void* block) noexcept {
  if (sinew::HeapMeter* meter = sinew::HeapMeter::Running()) {
    meter->Count(-static_cast<int64_t>(malloc_usable_size(block)));
  }
  std::free(block);
}

using Align = std::align_val_t;
using NoThrow = const std::nothrow_t&;

}  // namespace

// Every form, so that none is left to another library's allocator.
// NOLINTBEGIN(readability-named-parameter,readability-inconsistent-declaration-parameter-name)
void* operator new(size_t size) { return Allocate(size); }
void* operator new[](size_t size) { return Allocate(size); }
void* operator new(size_t size, Align align) { return Allocate(size, align); }
void* operator new[](size_t size, Align align) { return Allocate(size, align); }
void* operator new(size_t size, NoThrow) noexcept { return TryAllocate(size); }
void* operator new[](size_t size, NoThrow) noexcept { return TryAllocate(size); }
void* operator new(size_t size, Align align, NoThrow) noexcept { return TryAllocate(size, align); }
void* operator new[](size_t size, Align align, NoThrow) noexcept {
  return TryAllocate(size, align);
}
void operator delete(void* block) noexcept { Free(block); }
void operator delete[](void* block) noexcept { Free(block); }
void operator delete(void* block, size_t) noexcept { Free(block); }
void operator delete[](void* block, size_t) noexcept { Free(block); }
void operator delete(void* block, Align) noexcept { Free(block); }
void operator delete[](void* block, Align) noexcept { Free(block); }
void operator delete(void* block, size_t, Align) noexcept { Free(block); }
void operator delete[](void* block, size_t, Align) noexcept { Free(block); }
void operator delete(void* block, NoThrow) noexcept { Free(block); }
void operator delete[](void* block, NoThrow) noexcept { Free(block); }
void operator delete(void* block, Align, NoThrow) noexcept { Free(block); }
void operator delete[](void* block, Align, NoThrow) noexcept { Free(block); }
// NOLINTEND(readability-named-parameter,readability-inconsistent-declaration-parameter-name)
