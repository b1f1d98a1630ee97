#pragma once

#include <cstdint>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/span.h"

namespace lode::logs {

// The rows in the order of their times, ties in their own order; empty if they already are.
Buffer<Index> time_order(Context& context, Span<const double> time);

enum class SessionRule { timeout, duration, referrer };

struct SessionOptions {
  SessionRule rule;
  double timeout;
  double referrer_gap;  // the longest gap that a request without a referrer bridges
};

struct PageViews {
  static constexpr Index kNoReferrer = -1;

  Span<const Index> visitor;  // from 0 to `visitors - 1`
  std::size_t visitors;
  Span<const double> time;
  // Codes of one kind; for the referrer rule only.
  Span<const Index> page;
  Span<const Index> referrer;
};

// One value for each view.
struct SessionColumns {
  Span<Index> session;  // from 0, in the order of their starts
  Span<double> dwell;
  Span<Index> last;  // 1 for the last view of a session, else 0
};

// Splits each visitor's views into sessions, in one pass in the order of time. A view's dwell is
// the time to the session's next view. The last gets the mean of the others; in a session of one
// view, the median of all observed dwells, or else 30. Returns a hash of the times and visitor
// numbers, which tells logs apart.
std::uint64_t split_sessions(Context& context, const PageViews& views,
                             const SessionOptions& options, const SessionColumns& out);

}  // namespace lode::logs
