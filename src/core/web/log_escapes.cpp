#include <algorithm>

#include "core/web/log_line.h"

namespace lode::logs {
namespace {

using Text = std::string_view;

int hex_value(char byte) {
  const std::size_t at = Text("0123456789abcdef").find(static_cast<char>(byte | 32));
  return at == Text::npos || byte < '0' ? -1 : static_cast<int>(at);
}

// The length of the UTF-8 character at the front; 0 if there is none, or it is a zero byte.
std::size_t character_size(Text text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return lead == 0 ? 0 : 1;
  static constexpr std::array<std::uint32_t, 5> kLeast = {0, 0, 0x80, 0x800, 0x10000};
  const std::size_t size = 2 + (lead >= 0xe0 ? 1 : 0) + (lead >= 0xf0 ? 1 : 0);
  if (lead < 0xc2 || lead > 0xf4 || text.size() < size) return 0;
  std::uint32_t point = lead & (0x7fU >> size);
  for (std::size_t i = 1; i < size; ++i) {
    if ((text[i] & 0xc0) != 0x80) return 0;
    point = point << 6 | (text[i] & 0x3f);
  }
  return point < kLeast[size] || point > 0x10ffff || (point >> 11) == 0x1b ? 0 : size;
}

std::string unescape(Field field) {
  const Text text = field.text;
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    char byte = text[at];
    const char next = at + 1 < text.size() ? text[at + 1] : ' ';
    if (field.escapes == Escapes::backslash && byte == '\\') {
      if (next == '"' || next == '\\') {
        byte = text[++at];
      } else if (next == 'x' && at + 3 < text.size() &&
                 std::min(hex_value(text[at + 2]), hex_value(text[at + 3])) >= 0) {
        byte = static_cast<char>(16 * hex_value(text[at + 2]) + hex_value(text[at + 3]));
        at += 3;
      }
    } else if (field.escapes == Escapes::doubled && byte == '"') {
      ++at;
    } else if (field.escapes == Escapes::plus && byte == '+') {
      byte = ' ';
    }
    plain += byte;
  }
  return plain;
}

}  // namespace

std::string decode(Field field) {
  const auto ordinary = [](unsigned char byte) {
    return byte > 0 && byte < 0x80 && byte != '\\' && byte != '"' && byte != '+';
  };
  if (std::all_of(field.text.begin(), field.text.end(), ordinary)) return std::string(field.text);
  const std::string plain = unescape(field);
  std::string valid;
  for (Text rest = plain; !rest.empty();) {
    const std::size_t size = character_size(rest);
    if (size > 0) {
      valid += rest.substr(0, size);
    } else {
      constexpr Text kDigits = "0123456789abcdef";
      const auto byte = static_cast<unsigned char>(rest[0]);
      valid += {'\\', 'x', kDigits[byte >> 4], kDigits[byte & 15]};
    }
    rest.remove_prefix(std::max<std::size_t>(size, 1));
  }
  return valid;
}

}  // namespace lode::logs
