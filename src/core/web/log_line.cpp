#include "core/web/log_line.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace lode::logs {
namespace {

using Text = std::string_view;
constexpr std::size_t kNowhere = Text::npos;

bool is_blank(char byte) { return byte == ' ' || byte == '\t'; }
bool is_digit(char byte) { return byte >= '0' && byte <= '9'; }
bool starts_with(Text text, Text start) { return text.substr(0, start.size()) == start; }
bool contains(Text text, Text part) { return text.find(part) != kNowhere; }

inline Text trim(Text text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

// Removes the first word, and the blanks after it.
inline Text take_word(Text& text) {
  std::size_t end = 0;
  while (end < text.size() && !is_blank(text[end])) ++end;
  const Text word = text.substr(0, end);
  text = trim(text.substr(end));
  return word;
}

Text unless_dash(Text text) { return text.size() == 1 && text[0] == '-' ? Text() : text; }

// A whole number of at most 15 digits, `dash` for "-", or else nothing.
inline std::optional<double> whole_number(Text text, double dash) {
  if (text.size() == 1 && text[0] == '-') return dash;
  if (text.empty() || text.size() > 15) return std::nullopt;
  std::int64_t value = 0;
  for (const char byte : text) {
    if (!is_digit(byte)) return std::nullopt;
    value = 10 * value + (byte - '0');
  }
  return static_cast<double>(value);
}

bool set_status(Text text, Request& request) {
  const auto status = whole_number(text, Request::kAbsent);
  if (!status || text.size() > 3) return false;
  request.status = static_cast<Index>(*status);
  return true;
}

bool set_bytes(Text text, Request& request) {
  const auto bytes = whole_number(text, 0);
  request.bytes = bytes.value_or(0);
  return bytes.has_value();
}

void set_target(Text target, Escapes escapes, Request& request) {
  const std::size_t mark = target.find('?');
  request.fields[kPath] = {target.substr(0, mark), escapes};
  if (mark != kNowhere) request.fields[kQuery] = {target.substr(mark + 1), escapes};
}

// `host ident user`. Proxies list several hosts, of which the first is the client; a login may
// hold spaces; and the name of a virtual host may come first.
bool set_client(Text text, Request& request, bool may_skip = true) {
  std::size_t size = 0;
  // A host has no byte up to the comma, except for the % of an IPv6 zone.
  const auto in_host = [](unsigned char byte) { return byte > ',' || byte == '%'; };
  while (size < text.size() && in_host(text[size])) ++size;
  const Text client = text.substr(0, size);
  text.remove_prefix(size);
  if (client.empty() || text.empty() || (text[0] != ',' && !is_blank(text[0]))) return false;
  for (Text host = take_word(text); !host.empty() && host.back() == ',';) host = take_word(text);
  const Text after_hosts = text;
  const Text ident = take_word(text);
  if (text.empty()) return false;
  if (std::any_of(text.begin(), text.end(), is_blank) && (ident != "-" || text[0] == '-')) {
    return may_skip && set_client(after_hosts, request, false);
  }
  request.fields[kClient].text = unless_dash(client);
  request.fields[kUser].text = text == "\"\"" ? Text() : unless_dash(text);
  return true;
}

bool set_time(Text text, Request& request) {
  const double date = take_date(text);
  if (text.empty() || (text[0] != ':' && text[0] != 'T' && text[0] != ' ')) return false;
  text.remove_prefix(1);
  const double clock = take_clock(text);
  text = trim(text);
  request.time = date - take_offset(text) + clock;
  return text.empty() && !std::isnan(request.time);
}

// Whether a text has the end of a time stamp before a request, as when a line break was lost.
bool holds_time(Text text) {
  for (std::size_t at = text.find("] \""); at != kNowhere; at = text.find("] \"", at + 1)) {
    if (at >= 5 && (text[at - 5] == '+' || text[at - 5] == '-') && is_digit(text[at - 1]))
      return true;
  }
  return false;
}

// `METHOD target protocol`. What clients send need not be HTTP; then there is no method or path.
void set_request(Text text, Request& request) {
  text = trim(text);
  const Text method = take_word(text);
  const auto in_method = [](char byte) { return (byte >= 'A' && byte <= 'Z') || byte == '-'; };
  if (text.empty() || !std::all_of(method.begin(), method.end(), in_method)) return;
  const std::size_t last = text.rfind(' ');
  if (last != kNowhere && starts_with(text.substr(last), " HTTP/")) {
    text = trim(text.substr(0, last));
  }
  request.fields[kMethod].text = method;
  set_target(text, Escapes::backslash, request);
}

// Removes a quoted field. Some servers do not escape inner quotes, so the closing one is the first
// that is not escaped, ends a word, and is followed by a rest that `fits`.
template <class Fits>
bool take_quoted(Text& text, Text& value, Fits fits) {
  if (text.empty() || text[0] != '"') return false;
  for (std::size_t at = text.find('"', 1); at != kNowhere; at = text.find('"', at + 1)) {
    std::size_t backslashes = 0;
    while (text[at - 1 - backslashes] == '\\') ++backslashes;
    if (backslashes % 2 == 1 || (at + 1 < text.size() && !is_blank(text[at + 1]))) continue;
    const Text rest = trim(text.substr(at + 1));
    if (!fits(rest)) continue;
    value = text.substr(1, at - 1);
    text = rest;
    return true;
  }
  return false;
}

// Whether the next quote, if there is one, opens a field.
bool quote_opens(Text rest) {
  const std::size_t at = rest.find('"');
  return at == kNowhere || at == 0 || is_blank(rest[at - 1]) || rest[at - 1] == '=';
}

// What follows the size: nothing, or the referrer, the agent and perhaps more.
Verdict set_headers(Text text, Request& request) {
  for (const Column column : {kReferrer, kAgent, kCookie}) {
    if (text.empty() || text[0] != '"') break;
    Text value;
    if (!take_quoted(text, value, quote_opens)) return Verdict::open_quote;
    if (column != kCookie || contains(value, "=")) {
      request.fields[column].text = unless_dash(value);
    }
  }
  return Verdict::request;
}

// The roles of W3C fields: the text columns, and these.
enum Role : std::uint8_t { kDate = kColumns, kClock, kStatus, kBytes, kTarget, kName, kOther };

std::uint8_t role_of(Text name) {
  static constexpr std::array<std::pair<Text, std::uint8_t>, 17> kRoles = {
      {{"date", kDate},
       {"time", kClock},
       {"c-ip", kClient},
       {"c-dns", kName},
       {"cs-username", kUser},
       {"cs-method", kMethod},
       {"cs-uri", kTarget},
       {"cs-uri-stem", kPath},
       {"cs-uri-query", kQuery},
       {"sc-status", kStatus},
       {"sc-bytes", kBytes},
       {"bytes", kBytes},
       {"cs(referer)", kReferrer},
       {"cs(referrer)", kReferrer},
       {"cs(user-agent)", kAgent},
       {"cs(useragent)", kAgent},
       {"cs(cookie)", kCookie}}};
  for (const auto& [known, role] : kRoles) {
    if (name == known) return role;
  }
  return kOther;
}

// Removes a W3C field. Where `tabs` separate the fields, they may hold spaces.
std::optional<Field> take_w3c_field(Text& text, bool tabs) {
  if (text[0] != '"') {
    if (!tabs) return Field{take_word(text), Escapes::none};
    const Text value = text.substr(0, text.find('\t'));
    text = trim(text.substr(value.size()));
    return Field{trim(value), Escapes::none};
  }
  std::size_t at = text.find('"', 1);
  while (at != kNowhere && starts_with(text.substr(at), "\"\"")) at = text.find('"', at + 2);
  if (at == kNowhere) return std::nullopt;
  const Text value = text.substr(1, at - 1);
  text = trim(text.substr(at + 1));
  return Field{value, Escapes::doubled};
}

double whole_field(Text text, double (*take)(Text&)) {
  const double value = take(text);
  return text.empty() ? value : kNoTime;
}

}  // namespace

Verdict parse_common(Text line, Request& request) {
  std::size_t open = line.find('[');
  while (open != kNowhere && (open == 0 || !is_blank(line[open - 1]))) {
    open = line.find('[', open + 1);
  }
  if (open == kNowhere) return Verdict::no_layout;
  const std::size_t close = line.find(']', open);
  if (close == kNowhere || !set_time(line.substr(open + 1, close - open - 1), request)) {
    return Verdict::bad_time;
  }
  if (!set_client(trim(line.substr(0, open)), request)) return Verdict::bad_client;
  Text rest = trim(line.substr(close + 1));
  if (holds_time(rest)) return Verdict::joined;
  const auto status_follows = [](Text after) {
    return after.empty() || is_digit(after[0]) || after[0] == '-';
  };
  Text asked;
  if (!take_quoted(rest, asked, status_follows)) return Verdict::bad_request;
  set_request(asked, request);
  if (!set_status(take_word(rest), request) || !set_bytes(take_word(rest), request)) {
    return Verdict::bad_numbers;
  }
  return set_headers(rest, request);
}

void W3cLayout::read_directive(Text line) {
  std::string lower(line.substr(1));
  for (char& byte : lower) {
    if (byte >= 'A' && byte <= 'Z') byte |= 32;
  }
  Text text = trim(lower);
  if (starts_with(text, "fields:")) {
    roles_.clear();
    for (text = trim(text.substr(7)); !text.empty();) roles_.push_back(role_of(take_word(text)));
  } else if (starts_with(text, "date:")) {
    text = trim(text.substr(5));
    midnight_ = take_date(text);
  }
}

bool W3cLayout::has_clock() const {
  return std::find(roles_.begin(), roles_.end(), kClock) != roles_.end();
}

Verdict W3cLayout::parse(Text line, Request& request) const {
  line = trim(line);
  const bool tabs = contains(line, "\t");
  std::array<Field, kOther + 1> found;
  for (const std::uint8_t role : roles_) {
    if (line.empty()) return Verdict::few_fields;
    const auto field = take_w3c_field(line, tabs);
    if (!field) return Verdict::open_quote;
    found[role] = *field;
  }
  if (!line.empty()) return Verdict::field_count;

  const auto has = [&](Role role) { return !found[role].text.empty(); };
  const double date = has(kDate) ? whole_field(found[kDate].text, take_date) : midnight_;
  const double clock = has(kClock) ? whole_field(found[kClock].text, take_clock) : 0;
  request.time = date + clock;
  if (std::isnan(request.time)) return Verdict::bad_time;
  if ((has(kStatus) && !set_status(found[kStatus].text, request)) ||
      (has(kBytes) && !set_bytes(found[kBytes].text, request))) {
    return Verdict::bad_numbers;
  }
  for (Field& field : found) field.text = unless_dash(field.text);
  std::copy_n(found.begin(), kColumns, request.fields.begin());
  if (found[kClient].text.empty()) request.fields[kClient] = found[kName];
  if (found[kPath].text.empty()) set_target(found[kTarget].text, found[kTarget].escapes, request);
  if (!tabs && found[kAgent].escapes == Escapes::none) {
    request.fields[kAgent].escapes = Escapes::plus;
  }
  return Verdict::request;
}

}  // namespace lode::logs
