#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace lode {

// Row numbers, labels, items and counts: as wide as R's integers, so both sides share storage.
using Index = std::int32_t;

// A view of contiguous values that someone else owns.
template <class T>
class Span {
 public:
  Span() = default;
  Span(T* data, std::size_t size) : data_(data), size_(size) {}
  // From a vector or another span, which must outlive it.
  template <class Values, class = decltype(static_cast<T*>(std::declval<Values&>().data())),
            class = std::enable_if_t<!std::is_same_v<std::decay_t<Values>, Span>>>
  Span(Values&& values) : data_(values.data()), size_(values.size()) {}

  T* data() const { return data_; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }
  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T& operator[](std::size_t i) const { return data_[i]; }
  Span part(std::size_t first, std::size_t count) const { return {data_ + first, count}; }

 private:
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace lode
