#include "core/web/log_time.h"

#include <array>

namespace lode::logs {
namespace {

bool starts_with_digit(std::string_view text) {
  return !text.empty() && text[0] >= '0' && text[0] <= '9';
}

bool take(std::string_view& text, char mark) {
  if (text.empty() || text[0] != mark) return false;
  text.remove_prefix(1);
  return true;
}

// A number of `least` to `most` digits, or -1.
inline int take_digits(std::string_view& text, int least, int most) {
  int value = 0;
  int count = 0;
  for (; count < most && starts_with_digit(text); ++count) {
    value = 10 * value + (text[0] - '0');
    text.remove_prefix(1);
  }
  return count >= least ? value : -1;
}

// From 1 to 12, or -1.
int take_month(std::string_view& text) {
  constexpr std::string_view kNames = "janfebmaraprmayjunjulaugsepoctnovdec";
  if (text.size() < 3) return -1;
  for (std::size_t at = 0; at < kNames.size(); at += 3) {
    if ((text[0] | 32) == kNames[at] && (text[1] | 32) == kNames[at + 1] &&
        (text[2] | 32) == kNames[at + 2]) {
      text.remove_prefix(3);
      return static_cast<int>(at / 3) + 1;
    }
  }
  return -1;
}

double midnight(int year, int month, int day) {
  static constexpr std::array<int, 13> kBefore = {0,   31,  59,  90,  120, 151, 181,
                                                  212, 243, 273, 304, 334, 365};
  constexpr int kDaysTo1970 = 719162;
  if (year < 1 || month < 1 || month > 12 || day < 1) return kNoTime;
  const bool leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
  const auto before = [&](int months) { return kBefore[months] + (leap && months >= 2 ? 1 : 0); };
  if (day > before(month) - before(month - 1)) return kNoTime;
  const int past = year - 1;
  const int days = 365 * past + past / 4 - past / 100 + past / 400 + before(month - 1) + day - 1;
  return 86400.0 * (days - kDaysTo1970);
}

}  // namespace

double take_date(std::string_view& text) {
  if (text.size() > 4 && text[4] == '-' && starts_with_digit(text.substr(2))) {
    const int year = take_digits(text, 4, 4);
    const int month = take(text, '-') ? take_digits(text, 2, 2) : -1;
    return midnight(year, month, take(text, '-') ? take_digits(text, 2, 2) : -1);
  }
  const auto take_mark = [&] { return take(text, '/') || take(text, '-'); };
  const int day = take_digits(text, 1, 2);
  const int month = take_mark() ? take_month(text) : -1;
  return midnight(take_mark() ? take_digits(text, 4, 4) : -1, month, day);
}

double take_clock(std::string_view& text) {
  const int hour = take_digits(text, 1, 2);
  const int minute = take(text, ':') ? take_digits(text, 2, 2) : -1;
  const int second = take(text, ':') ? take_digits(text, 2, 2) : 0;
  // 60 is a leap second.
  if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 60) {
    return kNoTime;
  }
  double fraction = 0;
  if (take(text, '.') || take(text, ',')) {
    double scale = 1;
    for (int digits = 0; digits < 12 && starts_with_digit(text); ++digits) {
      fraction = 10 * fraction + take_digits(text, 1, 1);
      scale *= 10;
    }
    fraction /= scale;
  }
  return 3600 * hour + 60 * minute + second + fraction;
}

double take_offset(std::string_view& text) {
  if (take(text, 'Z')) return 0;
  const bool west = take(text, '-');
  if (!west && !take(text, '+')) return kNoTime;
  const int hours = take_digits(text, 2, 2);
  take(text, ':');
  const int minutes = take_digits(text, 2, 2);
  if (hours < 0 || hours > 23 || minutes < 0 || minutes > 59) return kNoTime;
  return (west ? -60 : 60) * (60 * hours + minutes);
}

}  // namespace lode::logs
