#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <optional>
#include <vector>

#include "core/base/context.h"

namespace lode {

using Task = std::function<void(std::size_t task, Context& context)>;

// Runs tasks 0 to `tasks - 1`, started in order, and returns when all threads are joined.
//
// `work` estimates the simple operations of all tasks together; too little starts no thread, and
// then a loop inside a task may use the threads instead. The calling thread takes tasks too, and
// polls the host. The first exception stops all threads and is rethrown.
//
// For results that do not depend on the thread count, cut tasks by the input alone and merge
// what they produce in task order.
void parallel_for(Context& context, std::size_t tasks, std::size_t work, const Task& body);

// Scratch space for each thread of a loop, made on first use and kept off the others' cache lines.
template <class T>
class PerWorker {
 public:
  explicit PerWorker(const Context& context) : slots_(context.threads()) {}

  // `args` construct it, if this is the worker's first call.
  template <class... Args>
  T& get(const Context& worker, Args&&... args) {
    std::optional<T>& value = slots_[worker.worker()].value;
    if (!value) value.emplace(std::forward<Args>(args)...);
    return *value;
  }

 private:
  struct alignas(128) Slot {
    std::optional<T> value;
  };
  std::vector<Slot> slots_;
};

// Rows `first` to `last - 1`, the `index`-th block of a loop.
struct Block {
  std::size_t index;
  std::size_t first;
  std::size_t last;
  std::size_t size() const { return last - first; }
};

// A range cut into blocks of one size; the last may be shorter.
class Blocks {
 public:
  Blocks(std::size_t rows, std::size_t block_size) : rows_(rows), block_size_(block_size) {}

  std::size_t rows() const { return rows_; }
  std::size_t size() const { return (rows_ + block_size_ - 1) / block_size_; }
  Block operator[](std::size_t i) const {
    return {i, i * block_size_, std::min(rows_, (i + 1) * block_size_)};
  }

 private:
  std::size_t rows_;
  std::size_t block_size_;
};

// parallel_for() over blocks of rows; calls `body(Block, Context&)`.
template <class Body>
void parallel_for(Context& context, const Blocks& blocks, std::size_t work_per_row, Body body) {
  parallel_for(context, blocks.size(), blocks.rows() * work_per_row,
               [&](std::size_t i, Context& worker) { body(blocks[i], worker); });
}

}  // namespace lode
