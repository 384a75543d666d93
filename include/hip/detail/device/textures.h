// Reading textures, and reading and writing surfaces. Data-centre GPUs have no samplers, so this is plain code.
#pragma once

#include <hip/detail/device/primitives.h>
#include <hip/detail/texture_descriptor.h>
#include <hip/hip_vector_types.h>
#include <hip/texture_types.h>

namespace __hipze {

// Four channels, each an integer or the bits of a float, as a sampler gives them.
typedef unsigned Texel __attribute__((ext_vector_type(4)));
typedef float Colour __attribute__((ext_vector_type(4)));

template <class T> struct Channels {
  typedef T Element;
  typedef float Normalized;
  static constexpr unsigned count = 1;
};
template <class T, unsigned rank> struct Channels<HIP_vector_type<T, rank>> {
  typedef T Element;
  typedef HIP_vector_type<float, rank> Normalized;
  static constexpr unsigned count = rank;
};

template <class T, hipTextureReadMode mode> struct Fetched {
  typedef T type;
};
template <class T> struct Fetched<T, hipReadModeNormalizedFloat> {
  typedef typename Channels<T>::Normalized type;
};

template <class T> HIPZE_DEVICE T from_texel(Texel texel) {
  typedef typename Channels<T>::Element Element;
  static_assert(sizeof(Element) <= 4, "a texture's channel has at most 32 bits");
  T result;
  for (unsigned i = 0; i < Channels<T>::count; i++) {
    const unsigned bits = texel[i];
    __builtin_memcpy(reinterpret_cast<Element*>(&result) + i, &bits, sizeof(Element));
  }
  return result;
}

// A texture of `rank` dimensions. It is a template so that a source without textures pays nothing for it.
template <int rank> struct Sampler {
  const __hip_image& image;
  bool is_normalized;

  HIPZE_DEVICE explicit Sampler(const void* object)
      : image(*static_cast<const __hip_image*>(object)), is_normalized(image.flags & __hip_image_normalized_coordinates) {}
  HIPZE_DEVICE const __hip_image_level& level(int index) const { return reinterpret_cast<const __hip_image_level*>(&image + 1)[index]; }
  HIPZE_DEVICE bool gives_floats() const {
    return image.kind == hipChannelFormatKindFloat || image.flags & __hip_image_read_normalized_float;
  }
  static HIPZE_DEVICE int within(int value, int size) { return value < 0 ? 0 : value < size ? value : size - 1; }

  HIPZE_DEVICE unsigned channel(const char* texel, unsigned index) const {
    const unsigned bits = image.bits;
    const char* at = texel + index * bits / 8;
    const unsigned raw = bits == 8 ? *(const unsigned char*)at : bits == 16 ? *(const unsigned short*)at : *(const unsigned*)at;
    if (image.kind == hipChannelFormatKindFloat)
      return bits == 16 ? __builtin_bit_cast(unsigned, float(__builtin_bit_cast(_Float16, (unsigned short)raw))) : raw;
    const bool is_signed = image.kind == hipChannelFormatKindSigned;
    const unsigned whole = is_signed ? int(raw << (32 - bits)) >> (32 - bits) : raw;
    if (!gives_floats()) return whole;
    float value = __builtin_fmaxf((is_signed ? float(int(whole)) : float(whole)) / float(~0u >> (32 - bits + is_signed)), -1);
    if (image.flags & __hip_image_srgb && index < 3)
      value = value <= 0.04045f ? value / 12.92f : __builtin_powf((value + 0.055f) / 1.055f, 2.4f);
    return __builtin_bit_cast(unsigned, value);
  }

  // An index of -1 is on the border.
  HIPZE_DEVICE Texel texel(const __hip_image_level& from, long x, int y, int z) const {
    Texel result = {0, 0, 0, gives_floats() ? 0x3f800000u : 1u};
    const char* at = from.data + z * from.slice_pitch + y * from.pitch + x * (image.channels * image.bits / 8);
    for (unsigned i = 0; i < 4; i++) {
      if ((x | y | z) < 0) result[i] = gives_floats() ? __builtin_bit_cast(unsigned, image.border[i]) : int(image.border[i]);
      else if (i < image.channels) result[i] = channel(at, i);
    }
    return result;
  }

  HIPZE_DEVICE int address(int axis, int index, int size) const {
    switch (image.address_mode[axis]) {
      case hipAddressModeWrap: return (index % size + size) % size;
      case hipAddressModeMirror: return index = (index < 0 ? ~index : index) % (2 * size), index < size ? index : 2 * size - 1 - index;
      case hipAddressModeBorder: return index >= 0 && index < size ? index : -1;
      default: return within(index, size);
    }
  }

  // The texel's index and its neighbour's on each axis, and the neighbour's weight, which hardware keeps to 8 bits.
  struct Footprint {
    int places[3][2];
    float weights[3];
  };

  HIPZE_DEVICE Footprint footprint(const __hip_image_level& from, const float (&at)[3], int layer, bool is_linear) const {
    const int sizes[] = {int(from.width), int(from.height), int(from.depth)};
    Footprint found = {{{0, 0}, {0, 0}, {within(layer, sizes[2]), 0}}, {}};
    for (int axis = 0; axis < rank; axis++) {
      const float scaled = at[axis] * (is_normalized ? sizes[axis] : 1) - (is_linear ? 0.5f : 0);
      const float low = __builtin_floorf(scaled);
      const int index = int(__builtin_fminf(__builtin_fmaxf(low, -0x1p30f), 0x1p30f));
      for (int side = 0; side < 2; side++) found.places[axis][side] = address(axis, index + side, sizes[axis]);
      found.weights[axis] = __builtin_rintf((scaled - low) * 256) / 256;
    }
    return found;
  }

  HIPZE_DEVICE Texel corner(const __hip_image_level& from, const Footprint& around, int which) const {
    return texel(from, around.places[0][which & 1], around.places[1][which >> 1 & 1], around.places[2][which >> 2]);
  }

  HIPZE_DEVICE Texel filtered(const __hip_image_level& from, const float (&at)[3], int layer) const {
    const bool is_linear = image.filter_mode == hipFilterModeLinear && gives_floats();
    const Footprint around = footprint(from, at, layer, is_linear);
    if (!is_linear) return corner(from, around, 0);
    Colour sum = 0;
#pragma nounroll
    for (int which = 0; which < 1 << rank; which++) {
      float weight = 1;
      for (int axis = 0; axis < rank; axis++) weight *= which >> axis & 1 ? around.weights[axis] : 1 - around.weights[axis];
      if (weight > 0) sum += weight * __builtin_bit_cast(Colour, corner(from, around, which));
    }
    return __builtin_bit_cast(Texel, sum);
  }

  __device__ Texel sample(float x, float y, float z, int layer, float detail) const {
    detail = __builtin_fminf(__builtin_fmaxf(detail + image.level_bias, image.min_level), image.max_level);
    detail = __builtin_fminf(__builtin_fmaxf(detail, 0), image.levels - 1);
    const bool blends = image.mipmap_filter_mode == hipFilterModeLinear && gives_floats();
    const int first = int(blends ? detail : detail + 0.5f);
    const float share = blends ? detail - first : 0;
    Colour sum = 0;
#pragma nounroll
    for (int step = 0; step < 2; step++) {
      const Texel part = filtered(level(first + step), {x, y, z}, layer);
      if (share == 0) return part;
      sum += (step ? share : 1 - share) * __builtin_bit_cast(Colour, part);
    }
    return __builtin_bit_cast(Texel, sum);
  }

  // The level at which the longer of two steps is one texel long.
  HIPZE_DEVICE float detail_of(float4 across, float4 down) const {
    const float sizes[] = {float(level(0).width), float(level(0).height), float(level(0).depth)};
    const float steps[2][3] = {{across.x, across.y, across.z}, {down.x, down.y, down.z}};
    float squares[2] = {};
    for (int axis = 0; axis < rank; axis++)
      for (int which = 0; which < 2; which++) {
        const float texels = steps[which][axis] * (is_normalized ? sizes[axis] : 1);
        squares[which] += texels * texels;
      }
    return __builtin_log2f(__builtin_fmaxf(squares[0], squares[1])) / 2;
  }
  HIPZE_DEVICE float detail_of(float2 across, float2 down) const {
    return detail_of(float4(across.x, across.y, 0, 0), float4(down.x, down.y, 0, 0));
  }
  HIPZE_DEVICE float detail_of(float across, float down) const { return detail_of(float2(across, 0), float2(down, 0)); }

  // The faces of a cube lie towards +x, -x, +y, -y, +z and -z.
  static HIPZE_DEVICE int face_towards(float x, float y, float z) {
    const float width = __builtin_fabsf(x), height = __builtin_fabsf(y), depth = __builtin_fabsf(z);
    return depth >= width && depth >= height ? 4 + (z < 0) : height >= width ? 2 + (y < 0) : x < 0;
  }

  // A vector along a face's rows, down its columns, and out through it.
  static HIPZE_DEVICE float3 seen_from(int face, float x, float y, float z) {
    const float sign = face & 1 ? -1 : 1;
    return face < 2 ? float3(-sign * z, -y, sign * x) : face < 4 ? float3(x, sign * z, sign * y) : float3(sign * x, -y, sign * z);
  }

  // Filtering stays within the face.
  HIPZE_DEVICE Texel cube(float x, float y, float z, int layer, float detail) {
    const int face = face_towards(x, y, z);
    const float3 at = seen_from(face, x, y, z);
    is_normalized = true;
    return sample((at.x / at.z + 1) / 2, (at.y / at.z + 1) / 2, 0, within(layer, level(0).depth / 6) * 6 + face, detail);
  }

  HIPZE_DEVICE Texel cube(float x, float y, float z, int layer, float4 across, float4 down) {
    const int face = face_towards(x, y, z);
    const float3 at = seen_from(face, x, y, z);
    const auto on_face = [&](float4 given) {
      const float3 step = seen_from(face, given.x, given.y, given.z);
      return float2(step.x * at.z - at.x * step.z, step.y * at.z - at.y * step.z) / (2 * at.z * at.z);
    };
    is_normalized = true;
    return cube(x, y, z, layer, detail_of(on_face(across), on_face(down)));
  }

  template <class Step> HIPZE_DEVICE Texel sample(float x, float y, float z, int layer, Step across, Step down) const {
    return sample(x, y, z, layer, detail_of(across, down));
  }

  HIPZE_DEVICE Texel fetch(int x) const { return unsigned(x) < level(0).width ? texel(level(0), x, 0, 0) : Texel(0); }

  HIPZE_DEVICE Texel gather(float x, float y, int channel) const {
    const Footprint around = footprint(level(0), {x, y, 0}, 0, true);
    Texel result;
    for (int i = 0; i < 4; i++) result[i] = corner(level(0), around, 0x0132 >> 4 * i & 3)[channel & 3];
    return result;
  }

  // Null outside the surface. `x` counts bytes.
  template <class T> HIPZE_DEVICE T* cell(int x, int y, int z) const {
    const __hip_image_level& from = level(0);
    const bool is_inside = x >= 0 && x + sizeof(T) <= size_t(from.width) * (image.channels * image.bits / 8) &&
                           unsigned(y) < from.height && unsigned(z) < from.depth;
    return is_inside ? reinterpret_cast<T*>(from.data + z * from.slice_pitch + y * from.pitch + x) : nullptr;
  }
};

template <class T, int rank> struct SamplerFor : Sampler<rank + 0 * sizeof(T)> {
  HIPZE_DEVICE explicit SamplerFor(const void* object) : Sampler<rank>(object) {}
};

}  // namespace __hipze

#define HIPZE_LIST(...) __VA_ARGS__
// Each function takes an object and returns its result or stores it, or takes a texture reference.
#define HIPZE_TEXTURE(name, rank, parameters, call)                                                       \
  template <class T> HIPZE_DEVICE T name(hipTextureObject_t object, HIPZE_LIST parameters) {              \
    return __hipze::from_texel<T>(__hipze::SamplerFor<T, rank>(object).call);                             \
  }                                                                                                       \
  template <class T> HIPZE_DEVICE void name(T* result, hipTextureObject_t object, HIPZE_LIST parameters) { \
    *result = __hipze::from_texel<T>(__hipze::SamplerFor<T, rank>(object).call);                          \
  }                                                                                                       \
  template <class T, int type, hipTextureReadMode mode, class Result = typename __hipze::Fetched<T, mode>::type> \
  HIPZE_DEVICE Result name(const texture<T, type, mode>& reference, HIPZE_LIST parameters) {              \
    return __hipze::from_texel<Result>(__hipze::SamplerFor<T, rank>(reference.textureObject).call);       \
  }

HIPZE_TEXTURE(tex1Dfetch, 1, (int x), fetch(x))
HIPZE_TEXTURE(tex1D, 1, (float x), sample(x, 0, 0, 0, 0))
HIPZE_TEXTURE(tex2D, 2, (float x, float y), sample(x, y, 0, 0, 0))
HIPZE_TEXTURE(tex3D, 3, (float x, float y, float z), sample(x, y, z, 0, 0))
HIPZE_TEXTURE(tex1DLayered, 1, (float x, int layer), sample(x, 0, 0, layer, 0))
HIPZE_TEXTURE(tex2DLayered, 2, (float x, float y, int layer), sample(x, y, 0, layer, 0))
HIPZE_TEXTURE(tex1DLod, 1, (float x, float level), sample(x, 0, 0, 0, level))
HIPZE_TEXTURE(tex2DLod, 2, (float x, float y, float level), sample(x, y, 0, 0, level))
HIPZE_TEXTURE(tex3DLod, 3, (float x, float y, float z, float level), sample(x, y, z, 0, level))
HIPZE_TEXTURE(tex1DLayeredLod, 1, (float x, int layer, float level), sample(x, 0, 0, layer, level))
HIPZE_TEXTURE(tex2DLayeredLod, 2, (float x, float y, int layer, float level), sample(x, y, 0, layer, level))
HIPZE_TEXTURE(tex1DGrad, 1, (float x, float across, float down), sample(x, 0, 0, 0, across, down))
HIPZE_TEXTURE(tex2DGrad, 2, (float x, float y, float2 across, float2 down), sample(x, y, 0, 0, across, down))
HIPZE_TEXTURE(tex3DGrad, 3, (float x, float y, float z, float4 across, float4 down), sample(x, y, z, 0, across, down))
HIPZE_TEXTURE(tex1DLayeredGrad, 1, (float x, int layer, float across, float down), sample(x, 0, 0, layer, across, down))
HIPZE_TEXTURE(tex2DLayeredGrad, 2, (float x, float y, int layer, float2 across, float2 down), sample(x, y, 0, layer, across, down))
HIPZE_TEXTURE(texCubemap, 2, (float x, float y, float z), cube(x, y, z, 0, 0))
HIPZE_TEXTURE(texCubemapLod, 2, (float x, float y, float z, float level), cube(x, y, z, 0, level))
HIPZE_TEXTURE(texCubemapGrad, 2, (float x, float y, float z, float4 across, float4 down), cube(x, y, z, 0, across, down))
HIPZE_TEXTURE(texCubemapLayered, 2, (float x, float y, float z, int layer), cube(x, y, z, layer, 0))
HIPZE_TEXTURE(texCubemapLayeredLod, 2, (float x, float y, float z, int layer, float level), cube(x, y, z, layer, level))
HIPZE_TEXTURE(texCubemapLayeredGrad, 2, (float x, float y, float z, int layer, float4 across, float4 down),
              cube(x, y, z, layer, across, down))

template <class T> HIPZE_DEVICE T tex2Dgather(hipTextureObject_t object, float x, float y, int channel = 0) {
  return __hipze::from_texel<T>(__hipze::SamplerFor<T, 2>(object).gather(x, y, channel));
}
template <class T> HIPZE_DEVICE void tex2Dgather(T* result, hipTextureObject_t object, float x, float y, int channel = 0) {
  *result = tex2Dgather<T>(object, x, y, channel);
}
template <class T, int type, hipTextureReadMode mode,
          class Result = HIP_vector_type<typename __hipze::Channels<typename __hipze::Fetched<T, mode>::type>::Element, 4>>
HIPZE_DEVICE Result tex2Dgather(const texture<T, type, mode>& reference, float x, float y, int channel = 0) {
  return tex2Dgather<Result>(reference.textureObject, x, y, channel);
}

// As on AMD, a read outside the surface gives zeros and a write there is dropped, whatever the boundary mode.
#define HIPZE_SURFACE(name, parameters, place)                                                                     \
  template <class T> HIPZE_DEVICE void name##read(T* value, hipSurfaceObject_t object, HIPZE_LIST parameters, int = 0) { \
    const T* cell = __hipze::SamplerFor<T, 3>(object).template cell<T> place;                                      \
    *value = cell ? *cell : T();                                                                                   \
  }                                                                                                                \
  template <class T> HIPZE_DEVICE void name##write(T value, hipSurfaceObject_t object, HIPZE_LIST parameters, int = 0) { \
    if (T* cell = __hipze::SamplerFor<T, 3>(object).template cell<T> place) *cell = value;                         \
  }

HIPZE_SURFACE(surf1D, (int x), (x, 0, 0))
HIPZE_SURFACE(surf2D, (int x, int y), (x, y, 0))
HIPZE_SURFACE(surf3D, (int x, int y, int z), (x, y, z))
HIPZE_SURFACE(surf1DLayered, (int x, int layer), (x, 0, layer))
HIPZE_SURFACE(surf2DLayered, (int x, int y, int layer), (x, y, layer))
HIPZE_SURFACE(surfCubemap, (int x, int y, int face), (x, y, face))
HIPZE_SURFACE(surfCubemapLayered, (int x, int y, int face, int layer), (x, y, layer * 6 + face))

#undef HIPZE_SURFACE
#undef HIPZE_TEXTURE
#undef HIPZE_LIST
