#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace lode {

// Instruction sets, narrowest first.
enum class Simd { baseline, avx2, avx512 };

// What all threads of one call share: the line to the host, the stop flag and the progress.
class Job {
 public:
  // Called about twenty times a second, on the calling thread only, with the seconds since the
  // start and the share of the work that is done. It throws to end the job.
  using Hook = std::function<void(double seconds, double done)>;

  explicit Job(Hook hook) : hook_(std::move(hook)) {}

 private:
  friend class Context;
  using Clock = std::chrono::steady_clock;

  Hook hook_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_call_ = start_;
  std::atomic<bool> stopped_{false};
  std::atomic<std::uint64_t> planned_{0};
  std::atomic<std::uint64_t> done_{0};
};

// One thread's handle on the job. Every function that can run long takes one and calls tick().
class Context {
 public:
  Context(Job& job, std::size_t threads, Simd simd) : job_(&job), threads_(threads), simd_(simd) {}

  // How many threads a loop started from here may use.
  std::size_t threads() const { return threads_; }
  // Which of the enclosing loop's threads this is: an index for scratch space, never for results.
  std::size_t worker() const { return worker_; }
  Simd simd() const { return simd_; }

  // Accounts for `work` simple operations and, now and then, throws if the job is to end.
  void tick(std::size_t work) {
    unpolled_ += work;
    if (unpolled_ >= kWorkPerPoll) poll();
  }
  void poll();

  // Progress, in steps of the method's choosing.
  void plan(std::uint64_t steps) {
    job_->planned_ = steps;
    job_->done_ = 0;
  }
  void advance(std::uint64_t steps) { job_->done_.fetch_add(steps, std::memory_order_relaxed); }

 private:
  friend class Team;
  static constexpr std::size_t kWorkPerPoll = 100'000;

  void stop_job() { job_->stopped_ = true; }

  Job* job_;
  std::size_t threads_;
  Simd simd_;
  std::size_t worker_ = 0;
  std::size_t unpolled_ = 0;
  bool on_calling_thread_ = true;
};

// Unwinds a thread after another one has failed. It never leaves the parallel loop.
struct Cancelled {};

}  // namespace lode
