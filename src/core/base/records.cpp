#include "core/base/records.h"

#include <algorithm>
#include <array>

#include "core/base/dictionary.h"

namespace lode {
namespace {

class Scanner {
 public:
  Scanner(std::string_view text, char separator)
      : at_(text.data()), end_(text.data() + text.size()), by_blanks_(separator == ' ') {
    kinds_['\n'] = kinds_['\r'] = kLineEnd;
    kinds_[' '] = kinds_['\t'] = by_blanks_ ? kBlank | kSeparator : kBlank;
    if (!by_blanks_) kinds_[static_cast<unsigned char>(separator)] = kSeparator;
  }

  bool done() const { return at_ == end_; }
  Index line() const { return line_; }

  void skip_line() {
    while (!is(at_, kLineEnd)) ++at_;
    end_line();
  }

  // The next field; valid until the next call.
  std::string_view field() {
    at_ = after_blanks(at_);
    if (!done() && *at_ == '"' && take_quoted()) return trimmed(unquoted_);
    const char* first = at_;
    while (!is(at_, kLineEnd | kSeparator)) ++at_;
    return trimmed({first, static_cast<std::size_t>(at_ - first)});
  }

  // Passes the separator after a field and returns true, or passes the end of the record.
  bool more_fields() {
    at_ = after_blanks(at_);
    if (is(at_, kLineEnd)) {
      end_line();
      return false;
    }
    if (!by_blanks_) ++at_;
    return true;
  }

 private:
  static constexpr unsigned kLineEnd = 1;
  static constexpr unsigned kSeparator = 2;
  static constexpr unsigned kBlank = 4;

  // The end of the text counts as a line end.
  bool is(const char* place, unsigned kind) const {
    return ((place == end_ ? kLineEnd : kinds_[static_cast<unsigned char>(*place)]) & kind) != 0;
  }

  const char* after_blanks(const char* place) const {
    while (is(place, kBlank)) ++place;
    return place;
  }

  std::string_view trimmed(std::string_view value) const {
    const auto blank = [](char byte) { return byte == ' ' || byte == '\t'; };
    while (!value.empty() && blank(value.back())) value.remove_suffix(1);
    while (!value.empty() && blank(value.front())) value.remove_prefix(1);
    return value;
  }

  bool starts_line_end(const char* place) const {
    return *place == '\n' || (*place == '\r' && (place + 1 == end_ || place[1] != '\n'));
  }

  void end_line() {
    while (!done() && !starts_line_end(at_)) ++at_;
    if (!done()) ++at_;
    ++line_;
  }

  // Reads a field that starts with a quote, if a quote also ends it.
  bool take_quoted() {
    unquoted_.clear();
    Index lines = 0;
    for (const char* place = at_ + 1; place != end_; ++place) {
      if (*place == '"') {
        ++place;
        if (place == end_ || *place != '"') {
          if (!is(by_blanks_ ? place : after_blanks(place), kLineEnd | kSeparator)) return false;
          at_ = place;
          line_ += lines;
          return true;
        }
      }
      if (starts_line_end(place)) ++lines;
      unquoted_ += *place;
    }
    return false;
  }

  const char* at_;
  const char* end_;
  bool by_blanks_;
  std::array<unsigned char, 256> kinds_{};
  std::string unquoted_;
  Index line_ = 1;
};

}  // namespace

Records split_records(Context& context, std::string_view text, const RecordFormat& format) {
  Records records;
  Dictionary dictionary(records.values);
  Scanner scanner(text, format.separator);
  for (std::size_t i = 0; i < format.skip && !scanner.done(); ++i) scanner.skip_line();
  if (format.most_records == SIZE_MAX) records.fields.reserve(text.size() / 4);

  while (!scanner.done() && records.lines.size() < format.most_records) {
    const Index line = scanner.line();
    bool has_value = false;
    do {
      const std::string_view field = scanner.field();
      has_value |= !field.empty();
      records.fields.push_back(field.empty() ? Records::kEmpty : dictionary.code(field));
      context.tick(50);
    } while (scanner.more_fields());

    if (has_value) {
      records.offsets.push_back(static_cast<Index>(records.fields.size()));
      records.lines.push_back(line);
    } else {
      records.fields.resize(records.offsets.back());
    }
  }
  return records;
}

}  // namespace lode
