#include "core/base/parallel.h"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace lode {

// The threads of one loop.
class Team {
 public:
  Team(Context& parent, std::size_t tasks, std::size_t work, const Task& body)
      : parent_(parent), tasks_(tasks), work_(work), body_(body) {}

  void run() {
    if (tasks_ == 0) return;
    const std::size_t threads = std::min({parent_.threads(), tasks_, work_ / kWorkPerThread});
    if (threads < 2) {
      Context context = parent_;
      context.worker_ = 0;
      take_tasks(context);
      parent_.unpolled_ = context.unpolled_;
    } else {
      run_on(threads);
    }
  }

 private:
  // Several times what it costs to start and join a thread.
  static constexpr std::size_t kWorkPerThread = 250'000;

  void run_on(std::size_t threads) {
    std::vector<std::thread> helpers;
    helpers.reserve(threads);
    guarded([&] {
      start_helpers(helpers, threads);
      Context context = member(0);
      take_tasks(context);
      while (!wait_for(helpers.size())) context.poll();
    });
    for (std::thread& helper : helpers) helper.join();
    if (failure_) std::rethrow_exception(failure_);
  }

  void start_helpers(std::vector<std::thread>& helpers, std::size_t threads) {
    try {
      for (std::size_t i = 1; i < threads; ++i) helpers.emplace_back([this, i] { help(i); });
    } catch (const std::system_error&) {
      // The system allows no more threads. Those that run take all tasks, with the same result.
    }
  }

  void help(std::size_t index) {
    guarded([&] {
      Context context = member(index);
      take_tasks(context);
    });
    const std::lock_guard<std::mutex> lock(mutex_);
    ++finished_;
    changed_.notify_one();
  }

  Context member(std::size_t index) const {
    Context context(*parent_.job_, 1, parent_.simd());
    context.worker_ = index;
    context.on_calling_thread_ = index == 0;
    return context;
  }

  void take_tasks(Context& context) {
    for (std::size_t task = next_++; task < tasks_; task = next_++) {
      body_(task, context);
      context.tick(work_ / tasks_ + 1);
    }
  }

  bool wait_for(std::size_t helpers) {
    std::unique_lock<std::mutex> lock(mutex_);
    return changed_.wait_for(lock, std::chrono::milliseconds(20),
                             [&] { return finished_ == helpers; });
  }

  template <class Step>
  void guarded(Step step) {
    try {
      step();
    } catch (...) {
      // The flag is raised after the cause is stored, so a Cancelled never comes first.
      const std::lock_guard<std::mutex> lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      parent_.stop_job();
    }
  }

  Context& parent_;
  std::size_t tasks_;
  std::size_t work_;
  const Task& body_;
  std::atomic<std::size_t> next_{0};
  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t finished_ = 0;
  std::exception_ptr failure_;
};

void parallel_for(Context& context, std::size_t tasks, std::size_t work, const Task& body) {
  Team(context, tasks, work, body).run();
}

}  // namespace lode
