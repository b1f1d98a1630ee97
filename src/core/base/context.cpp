#include "core/base/context.h"

namespace lode {

void Context::poll() {
  unpolled_ = 0;
  if (job_->stopped_.load(std::memory_order_relaxed)) throw Cancelled();
  if (!on_calling_thread_) return;

  const auto now = Job::Clock::now();
  if (now - job_->last_call_ < std::chrono::milliseconds(50)) return;
  job_->last_call_ = now;
  const auto planned = static_cast<double>(job_->planned_);
  job_->hook_(std::chrono::duration<double>(now - job_->start_).count(),
              planned > 0 ? static_cast<double>(job_->done_) / planned : 0);
}

}  // namespace lode
