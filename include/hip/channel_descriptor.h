// The channel formats of C++ types.
#pragma once

#include <hip/detail/hide_macros.h>

#include <hip/detail/api/texture.h>
#include <hip/hip_vector_types.h>

#ifdef __cplusplus
extern "C++" {
namespace __hipze {
inline hipChannelFormatDesc channels(unsigned count, int bits, hipChannelFormatKind kind) {
  return {bits, count > 1 ? bits : 0, count > 2 ? bits : 0, count > 3 ? bits : 0, kind};
}

template <class Element> struct Channel {
  static hipChannelFormatDesc format(unsigned) { return channels(1, 0, hipChannelFormatKindNone); }
};
#define HIPZE_CHANNEL(Element, kind)                                                                                \
  template <> struct Channel<Element> {                                                                             \
    static hipChannelFormatDesc format(unsigned count) { return channels(count, 8 * sizeof(Element), kind); }       \
  };
HIPZE_CHANNEL(char, hipChannelFormatKindSigned)
HIPZE_CHANNEL(signed char, hipChannelFormatKindSigned)
HIPZE_CHANNEL(short, hipChannelFormatKindSigned)
HIPZE_CHANNEL(int, hipChannelFormatKindSigned)
HIPZE_CHANNEL(unsigned char, hipChannelFormatKindUnsigned)
HIPZE_CHANNEL(unsigned short, hipChannelFormatKindUnsigned)
HIPZE_CHANNEL(unsigned, hipChannelFormatKindUnsigned)
HIPZE_CHANNEL(float, hipChannelFormatKindFloat)
#undef HIPZE_CHANNEL
template <class Element, unsigned rank> struct Channel<HIP_vector_type<Element, rank>> {
  static hipChannelFormatDesc format(unsigned) { return Channel<Element>::format(rank); }
};
}  // namespace __hipze

// A type that no texture can hold gives the kind `None`.
template <class Texel> inline hipChannelFormatDesc hipCreateChannelDesc() { return __hipze::Channel<Texel>::format(1); }

inline hipChannelFormatDesc hipCreateChannelDescHalf() { return __hipze::channels(1, 16, hipChannelFormatKindFloat); }
inline hipChannelFormatDesc hipCreateChannelDescHalf1() { return __hipze::channels(1, 16, hipChannelFormatKindFloat); }
inline hipChannelFormatDesc hipCreateChannelDescHalf2() { return __hipze::channels(2, 16, hipChannelFormatKindFloat); }
inline hipChannelFormatDesc hipCreateChannelDescHalf4() { return __hipze::channels(4, 16, hipChannelFormatKindFloat); }
}
#endif

#include <hip/detail/restore_macros.h>
