// What a texture or a surface object points to, in device memory. The runtime writes it and device code samples by it.
// Binaries hold this layout, so only the reserved words may ever get a meaning.
#pragma once

#ifndef HIPZE_RTC_FREESTANDING
#include <stdint.h>
#endif

// Texel (x, y, z) is at data + z * slice_pitch + y * pitch + x * channels * bits / 8.
struct __hip_image_level {
  char* data;
  uint64_t pitch, slice_pitch;
  // At least 1. The depth counts layers, and six faces for each cube.
  uint32_t width, height, depth;
  uint32_t reserved;
};

enum {
  __hip_image_normalized_coordinates = 1,
  __hip_image_read_normalized_float = 2,
  __hip_image_srgb = 4,
  __hip_image_layered = 8,
  __hip_image_cubemap = 16,
};

// `levels` of `__hip_image_level` follow it.
struct __hip_image {
  uint32_t kind;      // a hipChannelFormatKind
  uint32_t bits;      // of each channel: 8, 16 or 32
  uint32_t channels;  // 1, 2 or 4
  uint32_t flags;
  uint32_t address_mode[3];  // hipTextureAddressMode; wrap and mirror come only with normalized coordinates
  uint32_t filter_mode, mipmap_filter_mode;
  uint32_t levels;
  float level_bias, min_level, max_level;
  float border[4];
  uint32_t reserved[3];
};
