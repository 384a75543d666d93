// What machine code reads from a texture object.
#pragma once

#include <hip/detail/device/textures.h>

EXPORT __hipze::Texel __hipze_amd_fetch_texel(const void* object, int index) { return __hipze::Sampler<1>(object).fetch(index); }
