#pragma once

#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace lode {

// Asks for large pages behind a large block that is about to be filled. Touching it in small
// pages can cost more than the computation that fills it.
void prefer_large_pages(void* block, std::size_t bytes);

template <class T>
struct BufferAllocator {
  using value_type = T;

  BufferAllocator() = default;
  template <class U>
  BufferAllocator(const BufferAllocator<U>& /*other*/) {}

  T* allocate(std::size_t count) {
    T* block = std::allocator<T>().allocate(count);
    prefer_large_pages(block, count * sizeof(T));
    return block;
  }
  void deallocate(T* block, std::size_t count) { std::allocator<T>().deallocate(block, count); }

  // Hides only the constructor without arguments, which would write zeros.
  template <class U>
  void construct(U* place) {
    ::new (static_cast<void*>(place)) U;
  }

  bool operator==(const BufferAllocator& /*other*/) const { return true; }
  bool operator!=(const BufferAllocator& /*other*/) const { return false; }
};

// A vector for bulk data: growing it leaves the new values uninitialised.
template <class T>
using Buffer = std::vector<T, BufferAllocator<T>>;

// Makes room for `count` values in scratch space, whose content need not survive.
template <class T>
T* scratch(Buffer<T>& buffer, std::size_t count) {
  if (buffer.size() < count) {
    buffer.clear();
    buffer.resize(count + count / 4);
  }
  return buffer.data();
}

}  // namespace lode
