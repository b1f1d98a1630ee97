#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace lode::logs {

using SipKey = std::array<std::uint64_t, 2>;

// Up to eight bytes as a number, the first lowest.
inline std::uint64_t little_endian(std::string_view bytes) {
  std::uint64_t word = 0;
  for (std::size_t i = 0; i < bytes.size() && i < 8; ++i) {
    word |= std::uint64_t{static_cast<unsigned char>(bytes[i])} << (8 * i);
  }
  return word;
}

// SipHash-2-4 (Aumasson and Bernstein, 2012): without the key, its values cannot be told from
// random ones, so that nobody can test a guess of the text.
inline std::uint64_t siphash(const SipKey& key, std::string_view text) {
  std::array<std::uint64_t, 4> v = {key[0] ^ 0x736f6d6570736575ULL, key[1] ^ 0x646f72616e646f6dULL,
                                    key[0] ^ 0x6c7967656e657261ULL, key[1] ^ 0x7465646279746573ULL};
  const auto rotate = [](std::uint64_t x, int by) { return x << by | x >> (64 - by); };
  const auto mix = [&](int into, int from, int by) {
    v[into] += v[from];
    v[from] = rotate(v[from], by) ^ v[into];
  };
  const auto rounds = [&](int count) {
    for (int i = 0; i < count; ++i) {
      mix(0, 1, 13);
      v[0] = rotate(v[0], 32);
      mix(2, 3, 16);
      mix(0, 3, 21);
      mix(2, 1, 17);
      v[2] = rotate(v[2], 32);
    }
  };
  const auto absorb = [&](std::uint64_t word) {
    v[3] ^= word;
    rounds(2);
    v[0] ^= word;
  };
  const std::uint64_t size = text.size();
  for (; text.size() >= 8; text.remove_prefix(8)) absorb(little_endian(text));
  absorb(little_endian(text) | size << 56);
  v[2] ^= 0xff;
  rounds(4);
  return v[0] ^ v[1] ^ v[2] ^ v[3];
}

}  // namespace lode::logs
