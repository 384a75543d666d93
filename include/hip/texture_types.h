// Texture references, and the C++ overloads that bind them.
#pragma once

#include <hip/detail/hide_macros.h>

#include <hip/channel_descriptor.h>
#include <hip/hip_runtime_api.h>

// The sizes of AMD's descriptors, in words of 32 bits. Ours are laid out otherwise.
#define HIP_IMAGE_OBJECT_SIZE_DWORD 12
#define HIP_SAMPLER_OBJECT_SIZE_DWORD 8

#ifdef __cplusplus
extern "C++" {

// Under a HIP compiler each of these is also a device variable, which binding fills in.
template <class T, int Type = hipTextureType1D, hipTextureReadMode Mode = hipReadModeElementType>
struct
#ifdef __HIP__
    __attribute__((device_builtin_texture_type))
#endif
    texture : textureReference {
  texture(int is_normalized = 0, hipTextureFilterMode filter = hipFilterModePoint,
          hipTextureAddressMode address = hipAddressModeClamp, hipChannelFormatDesc format_ = hipCreateChannelDesc<T>())
      : textureReference() {
    normalized = is_normalized;
    readMode = Mode;
    filterMode = filter;
    addressMode[0] = addressMode[1] = addressMode[2] = address;
    channelDesc = format_;
  }
};

inline hipError_t hipBindTexture(size_t* offset, const textureReference& reference, const void* memory,
                                 const hipChannelFormatDesc& format, size_t size = 0xFFFFFFFFu) {
  return hipBindTexture(offset, &reference, memory, &format, size);
}

inline hipError_t hipBindTexture(size_t* offset, const textureReference& reference, const void* memory,
                                 size_t size = 0xFFFFFFFFu) {
  return hipBindTexture(offset, &reference, memory, &reference.channelDesc, size);
}

inline hipError_t hipBindTexture2D(size_t* offset, const textureReference& reference, const void* memory,
                                   const hipChannelFormatDesc& format, size_t width, size_t height, size_t pitch) {
  return hipBindTexture2D(offset, &reference, memory, &format, width, height, pitch);
}

inline hipError_t hipBindTexture2D(size_t* offset, const textureReference& reference, const void* memory, size_t width,
                                   size_t height, size_t pitch) {
  return hipBindTexture2D(offset, &reference, memory, &reference.channelDesc, width, height, pitch);
}

inline hipError_t hipBindTextureToArray(const textureReference& reference, hipArray_const_t array,
                                        const hipChannelFormatDesc& format) {
  return hipBindTextureToArray(&reference, array, &format);
}

inline hipError_t hipBindTextureToArray(const textureReference& reference, hipArray_const_t array) {
  return hipBindTextureToArray(&reference, array, &reference.channelDesc);
}

inline hipError_t hipBindTextureToMipmappedArray(const textureReference& reference, hipMipmappedArray_const_t array,
                                                 const hipChannelFormatDesc& format) {
  return hipBindTextureToMipmappedArray(&reference, array, &format);
}

inline hipError_t hipBindTextureToMipmappedArray(const textureReference& reference, hipMipmappedArray_const_t array) {
  return hipBindTextureToMipmappedArray(&reference, array, &reference.channelDesc);
}

inline hipError_t hipUnbindTexture(const textureReference& reference) { return hipUnbindTexture(&reference); }

}  // extern "C++"
#endif

#include <hip/detail/restore_macros.h>
