#include "core/web/log_reader.h"

#include <algorithm>
#include <limits>

#include "core/base/dictionary.h"
#include "core/base/error.h"
#include "core/base/parallel.h"

namespace lode::logs {
namespace {

using Text = std::string_view;
constexpr std::size_t kChunkBytes = 1 << 17;
constexpr std::size_t kLongestLine = std::size_t{1} << 30;
constexpr std::size_t kMostRows = std::numeric_limits<Index>::max() - 1;
// Of the lines that are no requests, so many are quoted, with so many bytes each.
constexpr std::size_t kMostQuotes = 10'000;
constexpr std::size_t kQuoteBytes = 300;
constexpr Text kByteOrderMark = "\xef\xbb\xbf";

// Hands out the lines of a text.
class Lines {
 public:
  explicit Lines(Text text) : rest_(text), has_returns_(text.find('\r') != Text::npos) {}

  bool empty() const { return rest_.empty(); }

  Text take() {
    std::size_t end = 0;
    if (has_returns_) {
      // By stretches, so that neither search runs far past the line.
      for (Text stretch; end < rest_.size(); end += stretch.size()) {
        stretch = rest_.substr(end, 512);
        const std::size_t found = std::min(stretch.find('\n'), stretch.find('\r'));
        if (found == Text::npos) continue;
        end += found;
        break;
      }
    } else {
      end = std::min(rest_.find('\n'), rest_.size());
    }
    Text line = rest_.substr(0, end);
    const bool both = has_returns_ && rest_.substr(end, 2) == "\r\n";
    rest_.remove_prefix(std::min(rest_.size(), end + (both ? 2 : 1)));
    if (line.substr(0, 3) == kByteOrderMark) line.remove_prefix(3);
    return line;
  }

 private:
  Text rest_;
  bool has_returns_;
};

// The size of the lines that are surely whole: a last CR may be half of a CRLF.
std::size_t whole_lines(Text text) {
  if (!text.empty() && text.back() == '\r') text.remove_suffix(1);
  return text.find_last_of("\r\n") + 1;
}

// The size of the text up to the first line end at or after `from`.
std::size_t through_line_end(Text text, std::size_t from) {
  const std::size_t end = text.find_first_of("\r\n", from);
  if (end == Text::npos) return text.size();
  return end + (text.substr(end, 2) == "\r\n" ? 2 : 1);
}

// The distinct fields that one thread has met, numbered together in the order of their arrival.
class Vocabulary {
 public:
  Index code(const Field& field) {
    Kind& kind = kinds_[static_cast<std::size_t>(field.escapes)];
    const auto place = static_cast<std::size_t>(kind.dictionary.code(field.text));
    if (place == kind.codes.size()) {
      kind.codes.push_back(static_cast<Index>(shared_.size() + fresh_.size()));
      fresh_.push_back(decode(field));
    }
    return kind.codes[place];
  }

  // Moves the new texts to the common list, in which shared() then finds them.
  void publish(std::vector<std::string>& texts) {
    if (texts.size() + fresh_.size() > kMostRows) {
      throw Error("The logs hold over 2 billion distinct values. Read fewer at once.");
    }
    for (std::string& text : fresh_) {
      shared_.push_back(static_cast<Index>(texts.size()));
      texts.push_back(std::move(text));
    }
    fresh_.clear();
  }
  Index shared(Index code) const { return code == AccessLog::kMissing ? code : shared_[code]; }

 private:
  struct Kind {
    std::vector<std::string> values;
    Dictionary dictionary{values};
    std::vector<Index> codes;
  };
  std::array<Kind, kEscapeKinds> kinds_;
  std::vector<std::string> fresh_;
  std::vector<Index> shared_;
};

// Whole lines that one thread parses.
struct Chunk {
  struct Row {
    std::array<Index, kColumns> codes;
    double time;
    double bytes;
    Index status;
  };
  struct Other {
    std::size_t line;
    Verdict verdict;
    Text text;
  };

  void parse(Vocabulary& words);
  Verdict parse_line(Text line, Request& request);

  Text text;
  W3cLayout layout;
  Vocabulary* vocabulary = nullptr;
  std::vector<Row> rows;
  std::vector<Other> others;
};

Verdict Chunk::parse_line(Text line, Request& request) {
  // Old Windows programs end a file with the byte 26.
  const auto blank = [](char byte) { return byte == ' ' || byte == '\t' || byte == 26; };
  if (std::all_of(line.begin(), line.end(), blank)) return Verdict::blank;
  if (line[0] == '#') {
    layout.read_directive(line);
    return Verdict::directive;
  }
  if (!layout.has_fields()) return parse_common(line, request);
  const Verdict verdict = layout.parse(line, request);
  if (verdict == Verdict::request) return verdict;
  request = {};
  return parse_common(line, request) == Verdict::request ? Verdict::request : verdict;
}

void Chunk::parse(Vocabulary& words) {
  vocabulary = &words;
  rows.clear();
  others.clear();
  // Neighbouring lines share many fields, and comparing is quicker than looking up.
  std::array<Field, kColumns> latest;
  std::array<Index, kColumns> latest_codes{};
  for (Lines lines(text); !lines.empty();) {
    const Text line = lines.take();
    Request request;
    const Verdict verdict = parse_line(line, request);
    if (verdict != Verdict::request) {
      others.push_back({rows.size() + others.size(), verdict, line});
      continue;
    }
    Row& row = rows.emplace_back();
    row.time = request.time;
    row.bytes = request.bytes;
    row.status = request.status;
    for (std::size_t j = 0; j < kColumns; ++j) {
      const Field& field = request.fields[j];
      if (!field.text.empty() &&
          (field.text != latest[j].text || field.escapes != latest[j].escapes)) {
        latest[j] = field;
        latest_codes[j] = words.code(field);
      }
      row.codes[j] = field.text.empty() ? AccessLog::kMissing : latest_codes[j];
    }
  }
}

class Reader {
 public:
  explicit Reader(Context& context) : context_(context), vocabularies_(context) {}

  void read_file(const std::function<Text()>& next_piece) {
    log_.files.emplace_back();
    layout_ = {};
    std::string unfinished;
    for (Text piece = next_piece(); !piece.empty(); piece = next_piece()) {
      context_.poll();
      const std::size_t whole = whole_lines(piece);
      if (whole > 0) {
        const std::size_t first = through_line_end(piece, 0);
        unfinished += piece.substr(0, first);
        read_lines(unfinished);
        read_lines(piece.substr(first, whole - first));
        unfinished.clear();
      }
      unfinished += piece.substr(whole);
      if (unfinished.size() > kLongestLine) throw Error("A line is over 1 GB long. Is it a log?");
    }
    read_lines(unfinished);
  }

  AccessLog finish() { return std::move(log_); }

 private:
  void read_lines(Text text) {
    const std::size_t work = 4 * text.size();
    std::size_t count = 0;
    for (; !text.empty(); ++count) {
      if (count == chunks_.size()) chunks_.emplace_back();
      Chunk& chunk = chunks_[count];
      chunk.text = text.substr(0, through_line_end(text, kChunkBytes));
      chunk.layout = layout_;
      follow_directives(chunk.text);
      text.remove_prefix(chunk.text.size());
    }
    parallel_for(context_, count, work, [&](std::size_t i, Context& worker) {
      chunks_[i].parse(vocabularies_.get(worker));
      worker.tick(chunks_[i].text.size());
    });
    for (std::size_t i = 0; i < count; ++i) append(chunks_[i]);
  }

  // A chunk must know the directives of those before it.
  void follow_directives(Text text) {
    if (text.find('#') == Text::npos) return;
    FileCounts& file = log_.files.back();
    for (Lines lines(text); !lines.empty();) {
      const Text line = lines.take();
      if (line.empty() || line[0] != '#') continue;
      layout_.read_directive(line);
      file.w3c |= layout_.has_fields();
      file.lacks_clock |= layout_.has_fields() && !layout_.has_clock();
    }
  }

  void append(const Chunk& chunk) {
    const std::size_t before = log_.time.size();
    const std::size_t size = before + chunk.rows.size();
    if (size > kMostRows) throw Error("The logs hold over 2 billion lines. Read fewer at once.");
    chunk.vocabulary->publish(log_.texts);
    for (std::size_t j = 0; j < kColumns; ++j) {
      Buffer<Index>& codes = log_.codes[j];
      const auto missing = [j](const Chunk::Row& row) {
        return row.codes[j] == AccessLog::kMissing;
      };
      if (codes.empty() && std::all_of(chunk.rows.begin(), chunk.rows.end(), missing)) continue;
      codes.resize(before, AccessLog::kMissing);
      codes.resize(size);
      Index* out = codes.data() + before;
      for (const Chunk::Row& row : chunk.rows) *out++ = chunk.vocabulary->shared(row.codes[j]);
    }
    for (const Chunk::Row& row : chunk.rows) {
      log_.time.push_back(row.time);
      log_.bytes.push_back(row.bytes);
      log_.status.push_back(row.status);
    }
    FileCounts& file = log_.files.back();
    for (const Chunk::Other& other : chunk.others) {
      log_.skipped.push_back({static_cast<Index>(log_.files.size() - 1),
                              file.lines + static_cast<double>(other.line + 1), other.verdict,
                              quote(other)});
    }
    file.requests += static_cast<double>(chunk.rows.size());
    file.lines += static_cast<double>(chunk.rows.size() + chunk.others.size());
  }

  Index quote(const Chunk::Other& other) {
    std::size_t& quotes = other.verdict <= Verdict::blank ? harmless_quotes_ : quotes_;
    if (++quotes > kMostQuotes) return AccessLog::kMissing;
    log_.texts.push_back(decode({other.text.substr(0, kQuoteBytes), Escapes::none}));
    return static_cast<Index>(log_.texts.size() - 1);
  }

  Context& context_;
  PerWorker<Vocabulary> vocabularies_;
  std::vector<Chunk> chunks_;
  W3cLayout layout_;
  AccessLog log_;
  std::size_t quotes_ = 0;
  std::size_t harmless_quotes_ = 0;
};

}  // namespace

AccessLog read_logs(Context& context, std::size_t files, const PieceSource& next_piece) {
  Reader reader(context);
  context.plan(files);
  for (std::size_t file = 0; file < files; ++file) {
    reader.read_file([&] { return next_piece(file); });
    context.advance(1);
  }
  return reader.finish();
}

}  // namespace lode::logs
