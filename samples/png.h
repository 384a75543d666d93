// Writes 8-bit RGB pixels as a PNG. It does not compress, so that the samples need no library.
#pragma once
#include <cstdint>
#include <cstdio>
#include <vector>

inline bool write_png(const char* path, const unsigned char* pixels, uint32_t width, uint32_t height) {
  std::vector<unsigned char> file = {0x89, 'P', 'N', 'G', '\r', '\n', 0x1a, '\n'};
  auto put = [&](uint32_t word) {
    for (int shift : {24, 16, 8, 0}) file.push_back(word >> shift);
  };
  auto chunk = [&](const char* type, uint32_t length, auto put_contents) {
    put(length);
    const size_t start = file.size();
    file.insert(file.end(), type, type + 4);
    put_contents();
    uint32_t table[256], crc = ~0u;
    for (uint32_t byte = 0; byte < 256; byte++) {
      table[byte] = byte;
      for (int bit = 0; bit < 8; bit++) table[byte] = table[byte] >> 1 ^ (table[byte] & 1) * 0xedb88320u;
    }
    for (size_t i = start; i < file.size(); i++) crc = crc >> 8 ^ table[(crc ^ file[i]) & 0xff];
    put(~crc);
  };

  chunk("IHDR", 13, [&] {
    put(width), put(height);
    file.insert(file.end(), {8, 2, 0, 0, 0});
  });
  // A zlib stream with one stored block for each row, which starts with its filter: none.
  const uint32_t row_bytes = 1 + 3 * width;
  chunk("IDAT", 2 + height * (5 + row_bytes) + 4, [&] {
    file.insert(file.end(), {0x78, 1});
    uint32_t low = 1, high = 0;
    for (uint32_t y = 0; y < height; y++) {
      for (uint32_t byte : {uint32_t(y + 1 == height), row_bytes, row_bytes >> 8, ~row_bytes, ~row_bytes >> 8, 0u})
        file.push_back(byte);
      file.insert(file.end(), pixels + 3 * width * y, pixels + 3 * width * (y + 1));
      for (size_t i = file.size() - row_bytes; i < file.size(); i++) {
        low = (low + file[i]) % 65521;
        high = (high + low) % 65521;
      }
    }
    put(high << 16 | low);
  });
  chunk("IEND", 0, [] {});

  FILE* out = std::fopen(path, "wb");
  if (!out) return false;
  const bool is_whole = std::fwrite(file.data(), 1, file.size(), out) == file.size();
  return std::fclose(out) == 0 && is_whole;
}
