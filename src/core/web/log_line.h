#pragma once

// One line of an access log, in the Common, Combined or W3C extended format.

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/span.h"
#include "core/web/log_time.h"

namespace lode::logs {

// The text columns of a request.
enum Column : std::uint8_t { kClient, kUser, kMethod, kPath, kQuery, kReferrer, kAgent, kCookie };
constexpr std::size_t kColumns = 8;

// How a field's text is escaped: by backslashes, by doubled quotes, by `+` for a space, or not.
enum class Escapes : std::uint8_t { backslash, doubled, plus, none };
constexpr std::size_t kEscapeKinds = 4;

// What a line is. R words the others than `request` in this order.
enum class Verdict : std::uint8_t {
  request,
  directive,
  blank,
  no_layout,
  bad_client,
  bad_time,
  bad_request,
  bad_numbers,
  open_quote,
  joined,
  field_count,
  few_fields
};

struct Field {
  std::string_view text;  // empty if missing
  Escapes escapes = Escapes::backslash;
};

struct Request {
  static constexpr Index kAbsent = -1;

  std::array<Field, kColumns> fields;
  double time = 0;  // seconds since 1970, UTC
  double bytes = kAbsent;
  Index status = kAbsent;
};

// What the directives of a W3C log have said so far.
class W3cLayout {
 public:
  // Takes note of `#Fields:` and `#Date:`.
  void read_directive(std::string_view line);
  bool has_fields() const { return !roles_.empty(); }
  bool has_clock() const;
  Verdict parse(std::string_view line, Request& request) const;

 private:
  std::vector<std::uint8_t> roles_;
  double midnight_ = kNoTime;
};

// Parses a line of the Common or Combined format. Fields after the agent are passed over, except
// for a quoted list of cookies.
Verdict parse_common(std::string_view line, Request& request);

// A field without its escapes, as valid UTF-8: a byte that cannot be part of that is written \xhh.
std::string decode(Field field);

}  // namespace lode::logs
