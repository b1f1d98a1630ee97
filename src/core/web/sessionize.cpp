#include "core/web/sessionize.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <vector>

#include "core/base/radix_sort.h"
#include "core/web/key_numbers.h"

namespace lode::logs {
namespace {

constexpr double kUnknownDwell = 30;

// A visitor's latest session.
struct OpenSession {
  double start = 0;
  double latest = 0;
  Index session = 0;
  Index row = 0;
  Index views = 0;
};

double median_observed(const SessionColumns& out) {
  Buffer<double> seen;
  seen.reserve(out.dwell.size());
  for (std::size_t i = 0; i < out.dwell.size(); ++i) {
    if (out.last[i] == 0) seen.push_back(out.dwell[i]);
  }
  if (seen.empty()) return kUnknownDwell;
  const auto middle = seen.begin() + static_cast<std::ptrdiff_t>(seen.size() / 2);
  std::nth_element(seen.begin(), middle, seen.end());
  return seen.size() % 2 == 1 ? *middle : (*middle + *std::max_element(seen.begin(), middle)) / 2;
}

}  // namespace

Buffer<Index> time_order(Context& context, Span<const double> time) {
  if (std::is_sorted(time.begin(), time.end())) return {};
  Buffer<double> keys(time.begin(), time.end());
  Buffer<Index> order(time.size());
  std::iota(order.begin(), order.end(), 0);
  radix_sort(context, keys, order);
  return order;
}

std::uint64_t split_sessions(Context& context, const PageViews& views,
                             const SessionOptions& options, const SessionColumns& out) {
  const Buffer<Index> order = time_order(context, views.time);
  std::vector<OpenSession> open(views.visitors);
  std::vector<Index> lone_rows;
  KeyNumbers visited;

  const auto continues = [&](const OpenSession& current, std::size_t row) {
    const double time = views.time[row];
    if (options.rule == SessionRule::duration) return time - current.start <= options.timeout;
    if (time - current.latest > options.timeout) return false;
    if (options.rule == SessionRule::timeout) return true;
    return views.referrer[row] == PageViews::kNoReferrer
               ? time - current.latest <= options.referrer_gap
               : visited.contains(KeyNumbers::pair(current.session, views.referrer[row]));
  };
  const auto close = [&](const OpenSession& current) {
    if (current.views == 0) return;
    out.last[current.row] = 1;
    if (current.views == 1) {
      lone_rows.push_back(current.row);
    } else {
      out.dwell[current.row] = (current.latest - current.start) / (current.views - 1);
    }
  };

  Index sessions = 0;
  std::uint64_t hash = 0;
  for (std::size_t i = 0; i < views.time.size(); ++i) {
    context.tick(20);
    const std::size_t row = order.empty() ? i : order[i];
    const double time = views.time[row];
    OpenSession& current = open[views.visitor[row]];
    if (current.views > 0 && continues(current, row)) {
      out.dwell[current.row] = time - current.latest;
    } else {
      close(current);
      current = {time, time, sessions++, 0, 0};
    }
    current.latest = time;
    current.row = static_cast<Index>(row);
    ++current.views;
    out.session[row] = current.session;
    out.last[row] = 0;
    if (options.rule == SessionRule::referrer) {
      visited.number(KeyNumbers::pair(current.session, views.page[row]));
    }
    std::uint64_t bits = 0;
    std::memcpy(&bits, &time, sizeof bits);
    hash = scramble(hash_step(hash, bits) + views.visitor[row]);
  }
  std::for_each(open.begin(), open.end(), close);

  if (!lone_rows.empty()) {
    const double median = median_observed(out);
    for (const Index row : lone_rows) out.dwell[row] = median;
  }
  return hash;
}

}  // namespace lode::logs
