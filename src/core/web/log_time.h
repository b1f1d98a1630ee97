#pragma once

// Dates and times as logs write them. Nothing here depends on the locale or the time zone.

#include <limits>
#include <string_view>

namespace lode::logs {

// Each reads from the front of `text`, removes what it has read, and returns seconds, or kNoTime.
// That is NaN, so a sum of parts needs only one test.
constexpr double kNoTime = std::numeric_limits<double>::quiet_NaN();

// 2006-03-10, 10/Mar/2006 or 10-Mar-2006: from 1970 to that day's midnight.
double take_date(std::string_view& text);

// 13:00, 13:00:05 or 13:00:05.25.
double take_clock(std::string_view& text);

// +0100, -01:30 or Z.
double take_offset(std::string_view& text);

}  // namespace lode::logs
