// The string functions that the C++ library's constexpr code reaches through built-ins.
#pragma once

EXPORT int memcmp(const void* first, const void* second, u64 bytes) {
  for (u64 i = 0; i < bytes; i++)
    if (const int difference = static_cast<const u8*>(first)[i] - static_cast<const u8*>(second)[i]) return difference;
  return 0;
}

EXPORT u64 strlen(const char* text) {
  u64 length = 0;
  while (text[length]) length++;
  return length;
}

EXPORT void* memchr(const void* start, int byte, u64 bytes) {
  for (u64 i = 0; i < bytes; i++)
    if (static_cast<const u8*>(start)[i] == u8(byte)) return (u8*)start + i;
  return nullptr;
}
