// Access logs, sessions and pseudonyms.

#include <cstdio>
#include <memory>
#include <random>

#include "bind.h"
#include "core/web/key_numbers.h"
#include "core/web/log_reader.h"
#include "core/web/sessionize.h"
#include "core/web/siphash.h"

using namespace lode;
using namespace lode::bind;
using namespace lode::logs;

namespace {

Span<double> writable_doubles(SEXP x) {
  require_intact(TYPEOF(x) == REALSXP);
  return {REAL(x), static_cast<std::size_t>(XLENGTH(x))};
}

// The vector of `value(i)` for i below `size`.
template <int Type, class Value>
Rcpp::Vector<Type> generate(std::size_t size, Value value) {
  Rcpp::Vector<Type> result = allocate<Type>(size);
  auto* out = result.begin();
  for (std::size_t i = 0; i < size; ++i) out[i] = value(i);
  return result;
}

// As generate(), for a `value` that gives a CHARSXP and owns nothing.
template <class Value>
Rcpp::CharacterVector generate_texts(std::size_t size, Value value) {
  const Rcpp::CharacterVector result = allocate<STRSXP>(size);
  SEXP out = result;
  Rcpp::unwindProtect([&] {
    for (std::size_t i = 0; i < size; ++i) SET_STRING_ELT(out, static_cast<R_xlen_t>(i), value(i));
    return R_NilValue;
  });
  return result;
}

SEXP make_text(std::string_view text) {
  return Rf_mkCharLenCE(text.data(), static_cast<int>(text.size()), CE_UTF8);
}

// Sixteen digits, the lowest byte first.
std::array<char, 16> hexadecimal(std::uint64_t bits) {
  std::array<char, 16> digits{};
  for (std::size_t i = 0; i < 16; ++i) digits[i ^ 1] = "0123456789abcdef"[bits >> (4 * i) & 15];
  return digits;
}

std::string hexadecimal_text(std::uint64_t bits) { return {hexadecimal(bits).data(), 16}; }

template <class Key>
Rcpp::List number_keys(Context& context, std::size_t size, Key key) {
  KeyNumbers numbers;
  std::vector<Index> first;
  const Rcpp::IntegerVector codes = generate<INTSXP>(size, [&](std::size_t i) {
    context.tick(10);
    const Index number = numbers.number(key(i));
    if (static_cast<std::size_t>(number) == first.size()) first.push_back(static_cast<Index>(i));
    return number + 1;
  });
  return Rcpp::List::create(Rcpp::Named("codes") = codes, Rcpp::Named("first") = to_r(first, 1));
}

// The bytes of files, from R's `next_piece(file)`. That returns a raw vector, or the name of a
// plain file, which is then read here into one buffer, so that it leaves R no garbage.
class Pieces {
 public:
  explicit Pieces(const Rcpp::Function& next_piece) : next_piece_(next_piece) {}

  std::string_view operator()(std::size_t file) {
    if (!plain_) {
      piece_ = next_piece_(static_cast<int>(file) + 1);
      if (TYPEOF(piece_) == RAWSXP) {
        return {reinterpret_cast<const char*>(RAW(piece_)),
                static_cast<std::size_t>(XLENGTH(piece_))};
      }
      name_ = Rcpp::as<std::string>(piece_);
      plain_.reset(std::fopen(name_.c_str(), "rb"));
      buffer_.resize(kPieceBytes);
    }
    const std::size_t size = plain_ ? std::fread(buffer_.data(), 1, kPieceBytes, plain_.get()) : 0;
    if (!plain_ || std::ferror(plain_.get()) != 0) throw Error('"' + name_ + "\" cannot be read.");
    if (size == 0) plain_.reset();
    return {buffer_.data(), size};
  }

 private:
  static constexpr std::size_t kPieceBytes = 1 << 22;
  struct Close {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };

  const Rcpp::Function& next_piece_;
  Rcpp::RObject piece_;
  std::string name_;
  std::unique_ptr<std::FILE, Close> plain_;
  Buffer<char> buffer_;
};

}  // namespace

// The `columns` are in the order of time: the text
// columns, and then time, status and bytes. Each is freed in the core as soon as R has it.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_read_logs(const Rcpp::List& settings, int files, const Rcpp::Function& next_piece) {
  Session session(settings);
  Pieces pieces(next_piece);
  AccessLog log = read_logs(session.context(), files, std::ref(pieces));
  const Rcpp::CharacterVector texts =
      generate_texts(log.texts.size(), [&](std::size_t i) { return make_text(log.texts[i]); });
  log.texts = std::vector<std::string>();
  const SEXP* known = STRING_PTR_RO(texts);
  const auto text = [&](Index code) {
    return code == AccessLog::kMissing ? NA_STRING : known[code];
  };

  const std::size_t rows = log.time.size();
  const Buffer<Index> order = time_order(session.context(), log.time);
  const auto row = [&](std::size_t i) { return order.empty() ? i : order[i]; };
  Rcpp::List columns(kColumns + 3);
  columns[kColumns] = generate<REALSXP>(rows, [&](std::size_t i) { return log.time[row(i)]; });
  log.time = Buffer<double>();
  columns[kColumns + 1] = generate<INTSXP>(rows, [&](std::size_t i) {
    return log.status[row(i)] == Request::kAbsent ? NA_INTEGER : log.status[row(i)];
  });
  log.status = Buffer<Index>();
  columns[kColumns + 2] = generate<REALSXP>(rows, [&](std::size_t i) {
    return log.bytes[row(i)] == Request::kAbsent ? NA_REAL : log.bytes[row(i)];
  });
  log.bytes = Buffer<double>();
  for (std::size_t j = 0; j < kColumns; ++j) {
    session.context().poll();
    const Buffer<Index> codes = std::move(log.codes[j]);
    if (codes.empty()) continue;
    columns[static_cast<R_xlen_t>(j)] =
        generate_texts(rows, [&](std::size_t i) { return text(codes[row(i)]); });
  }

  const std::vector<Skipped>& skipped = log.skipped;
  const std::size_t count = skipped.size();
  Rcpp::List lines(4);
  lines[0] = generate<INTSXP>(count, [&](std::size_t i) { return skipped[i].file + 1; });
  lines[1] = generate<REALSXP>(count, [&](std::size_t i) { return skipped[i].line; });
  lines[2] =
      generate<INTSXP>(count, [&](std::size_t i) { return static_cast<int>(skipped[i].verdict); });
  lines[3] = generate_texts(count, [&](std::size_t i) { return text(skipped[i].text); });
  Rcpp::List counts(4);
  counts[0] = generate<REALSXP>(files, [&](std::size_t i) { return log.files[i].lines; });
  counts[1] = generate<REALSXP>(files, [&](std::size_t i) { return log.files[i].requests; });
  counts[2] = generate<LGLSXP>(files, [&](std::size_t i) { return log.files[i].w3c; });
  counts[3] = generate<LGLSXP>(files, [&](std::size_t i) { return log.files[i].lacks_clock; });
  return Rcpp::List::create(Rcpp::Named("columns") = columns, Rcpp::Named("skipped") = lines,
                            Rcpp::Named("files") = counts);
}

// Numbers the strings of `x` by first appearance, with the `first` place of each. R stores a string
// once for each encoding, so its address identifies it.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_number_strings(const Rcpp::List& settings, const Rcpp::CharacterVector& x) {
  Session session(settings);
  const SEXP* strings = STRING_PTR_RO(x);
  return number_keys(session.context(), x.size(),
                     [&](std::size_t i) { return reinterpret_cast<std::uintptr_t>(strings[i]); });
}

// The same for pairs of integers.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_number_pairs(const Rcpp::List& settings, SEXP a, SEXP b) {
  Session session(settings);
  const Span<Index> left = integers(a);
  const Span<Index> right = integers(b);
  require_intact(left.size() == right.size());
  return number_keys(session.context(), left.size(),
                     [&](std::size_t i) { return KeyNumbers::pair(left[i], right[i]); });
}

// `page` and `referrer` are as in PageViews.
// [[Rcpp::export(rng = false)]]
Rcpp::List core_split_sessions(const Rcpp::List& settings, SEXP visitor, int visitors, SEXP time,
                               SEXP page, SEXP referrer, SEXP rule, double timeout,
                               double referrer_gap) {
  Session session(settings);
  const Buffer<Index> who = from_r(visitor, visitors);
  const PageViews views{who, static_cast<std::size_t>(visitors), writable_doubles(time),
                        integers(page), integers(referrer)};
  const SessionOptions options{as_enum<SessionRule>(rule), timeout, referrer_gap};
  const std::size_t rows = who.size();
  require_intact(views.time.size() == rows &&
                 (options.rule != SessionRule::referrer ||
                  (views.page.size() == rows && views.referrer.size() == rows)));
  Rcpp::IntegerVector numbers = allocate<INTSXP>(rows);
  const Rcpp::NumericVector dwell = allocate<REALSXP>(rows);
  Rcpp::LogicalVector last = allocate<LGLSXP>(rows);
  const std::uint64_t hash =
      split_sessions(session.context(), views, options,
                     {integers(numbers), writable_doubles(dwell), {last.begin(), rows}});
  for (int& number : numbers) ++number;
  return Rcpp::List::create(Rcpp::Named("session") = numbers, Rcpp::Named("dwell") = dwell,
                            Rcpp::Named("imputed") = last,
                            Rcpp::Named("hash") = hexadecimal_text(hash));
}

// `ids` are in UTF-8. A key of 16 bytes is used as it is, and another is hashed to that size.
// [[Rcpp::export(rng = false)]]
Rcpp::CharacterVector core_pseudonyms(const Rcpp::CharacterVector& ids,
                                      const Rcpp::RawVector& key) {
  const std::string_view bytes(reinterpret_cast<const char*>(key.begin()), key.size());
  const SipKey secret = bytes.size() == 16
                            ? SipKey{little_endian(bytes), little_endian(bytes.substr(8))}
                            : SipKey{siphash({0, 1}, bytes), siphash({0, 2}, bytes)};
  const SEXP* strings = STRING_PTR_RO(ids);
  return generate_texts(ids.size(), [&](std::size_t i) {
    if (strings[i] == NA_STRING) return NA_STRING;
    return make_text({hexadecimal(siphash(secret, CHAR(strings[i]))).data(), 16});
  });
}

// 128 bits from the system, not from R's stream, whose seed could be guessed.
// [[Rcpp::export(rng = false)]]
std::string core_random_key() {
  std::random_device device;
  std::uniform_int_distribution<std::uint64_t> bits;
  return hexadecimal_text(bits(device)) + hexadecimal_text(bits(device));
}
