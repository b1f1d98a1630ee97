#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/base/buffer.h"
#include "core/base/context.h"
#include "core/base/span.h"

namespace lode {

// The fields of delimited text. Equal fields share one entry of `values`.
struct Records {
  static constexpr Index kEmpty = -1;

  std::vector<std::string> values;  // In order of first appearance.
  Buffer<Index> fields;             // Places in `values`, or kEmpty.
  Buffer<Index> offsets{0};         // Record i has the fields from offsets[i] to offsets[i + 1].
  Buffer<Index> lines;              // The line, from 1, on which each record starts.
};

struct RecordFormat {
  char separator = ',';  // A space stands for any run of spaces and tabs.
  std::size_t skip = 0;  // Lines to pass over.
  std::size_t most_records = SIZE_MAX;
};

// Splits text shorter than 2^31 bytes. Lines end in LF, CRLF or CR. Fields lose the blanks around
// them, and records without any value are left out. A field that is wrapped in double quotes may
// hold separators, line ends and doubled quotes; every other quote, and every apostrophe, is text.
Records split_records(Context& context, std::string_view text, const RecordFormat& format);

}  // namespace lode
