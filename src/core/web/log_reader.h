#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/web/log_line.h"

namespace lode::logs {

// A line that is not a request.
struct Skipped {
  Index file;
  double line;  // from 1
  Verdict verdict;
  Index text;  // its start, as a code
};

struct FileCounts {
  double lines = 0;
  double requests = 0;
  bool w3c = false;
  bool lacks_clock = false;
};

// The requests of some logs, in the order of their lines.
struct AccessLog {
  static constexpr Index kMissing = -1;

  // Codes are places in `texts`, which may list a text more than once. A column is empty if all
  // its values are missing.
  std::vector<std::string> texts;
  std::array<Buffer<Index>, kColumns> codes;
  Buffer<double> time;
  Buffer<double> bytes;
  Buffer<Index> status;
  std::vector<Skipped> skipped;
  std::vector<FileCounts> files;
};

// The next piece of a file, cut anywhere and valid until the next call; empty at the file's end.
// It is called on the calling thread only.
using PieceSource = std::function<std::string_view(std::size_t file)>;

// Reads `files` logs piece by piece, and parses each piece on the threads. A line ends in LF, CRLF
// or CR, and is of the W3C format if a `#Fields:` directive precedes it in its file.
AccessLog read_logs(Context& context, std::size_t files, const PieceSource& next_piece);

}  // namespace lode::logs
