// Texture and surface objects, and texture references.
#pragma once

#include <hip/detail/api/texture_types.h>
#include <hip/hip_common.h>

HIPZE_BEGIN_API

hipError_t hipBindTexture(size_t* offset, const textureReference* tex, const void* dev_ptr,
                          const hipChannelFormatDesc* desc, size_t size HIPZE_OR(0xFFFFFFFFu));
hipError_t hipBindTexture2D(size_t* offset, const textureReference* tex, const void* dev_ptr,
                            const hipChannelFormatDesc* desc, size_t width, size_t height, size_t pitch);
hipError_t hipBindTextureToArray(const textureReference* tex, hipArray_const_t array, const hipChannelFormatDesc* desc);
hipError_t hipBindTextureToMipmappedArray(const textureReference* tex, hipMipmappedArray_const_t mipmapped_array,
                                          const hipChannelFormatDesc* desc);
hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind kind);
hipError_t hipCreateSurfaceObject(hipSurfaceObject_t* surf_object, const hipResourceDesc* res_desc);
hipError_t hipCreateTextureObject(hipTextureObject_t* tex_object, const hipResourceDesc* res_desc,
                                  const hipTextureDesc* tex_desc, const hipResourceViewDesc* res_view_desc);
hipError_t hipDestroySurfaceObject(hipSurfaceObject_t surface_object);
hipError_t hipDestroyTextureObject(hipTextureObject_t texture_object);
hipError_t hipGetTextureAlignmentOffset(size_t* offset, const textureReference* texref);
hipError_t hipGetTextureObjectResourceDesc(hipResourceDesc* res_desc, hipTextureObject_t texture_object);
hipError_t hipGetTextureObjectResourceViewDesc(hipResourceViewDesc* res_view_desc, hipTextureObject_t texture_object);
hipError_t hipGetTextureObjectTextureDesc(hipTextureDesc* tex_desc, hipTextureObject_t texture_object);
hipError_t hipGetTextureReference(const textureReference** texref, const void* symbol);
hipError_t hipModuleGetTexRef(textureReference** tex_ref, hipModule_t hmod, const char* name);
hipError_t hipTexObjectCreate(hipTextureObject_t* tex_object, const HIP_RESOURCE_DESC* res_desc,
                              const HIP_TEXTURE_DESC* tex_desc, const HIP_RESOURCE_VIEW_DESC* res_view_desc);
hipError_t hipTexObjectDestroy(hipTextureObject_t tex_object);
hipError_t hipTexObjectGetResourceDesc(HIP_RESOURCE_DESC* res_desc, hipTextureObject_t tex_object);
hipError_t hipTexObjectGetResourceViewDesc(HIP_RESOURCE_VIEW_DESC* res_view_desc, hipTextureObject_t tex_object);
hipError_t hipTexObjectGetTextureDesc(HIP_TEXTURE_DESC* tex_desc, hipTextureObject_t tex_object);
hipError_t hipTexRefGetAddress(hipDeviceptr_t* dev_ptr, const textureReference* tex_ref);
hipError_t hipTexRefGetAddressMode(hipTextureAddressMode* pam, const textureReference* tex_ref, int dim);
hipError_t hipTexRefGetArray(hipArray_t* array, const textureReference* tex_ref);
hipError_t hipTexRefGetBorderColor(float* border_color, const textureReference* tex_ref);
hipError_t hipTexRefGetFilterMode(hipTextureFilterMode* pfm, const textureReference* tex_ref);
hipError_t hipTexRefGetFlags(unsigned int* flags, const textureReference* tex_ref);
hipError_t hipTexRefGetFormat(hipArray_Format* format, int* num_channels, const textureReference* tex_ref);
hipError_t hipTexRefGetMaxAnisotropy(int* pmax_ansio, const textureReference* tex_ref);
hipError_t hipTexRefGetMipMappedArray(hipMipmappedArray_t* array, const textureReference* tex_ref);
hipError_t hipTexRefGetMipmapFilterMode(hipTextureFilterMode* pfm, const textureReference* tex_ref);
hipError_t hipTexRefGetMipmapLevelBias(float* pbias, const textureReference* tex_ref);
hipError_t hipTexRefGetMipmapLevelClamp(float* pmin_mipmap_level_clamp, float* pmax_mipmap_level_clamp,
                                        const textureReference* tex_ref);
hipError_t hipTexRefSetAddress(size_t* byte_offset, textureReference* tex_ref, hipDeviceptr_t dptr, size_t bytes);
hipError_t hipTexRefSetAddress2D(textureReference* tex_ref, const HIP_ARRAY_DESCRIPTOR* desc, hipDeviceptr_t dptr,
                                 size_t pitch);
hipError_t hipTexRefSetAddressMode(textureReference* tex_ref, int dim, hipTextureAddressMode am);
hipError_t hipTexRefSetArray(textureReference* tex, hipArray_const_t array, unsigned int flags);
hipError_t hipTexRefSetBorderColor(textureReference* tex_ref, float* border_color);
hipError_t hipTexRefSetFilterMode(textureReference* tex_ref, hipTextureFilterMode fm);
hipError_t hipTexRefSetFlags(textureReference* tex_ref, unsigned int flags);
hipError_t hipTexRefSetFormat(textureReference* tex_ref, hipArray_Format fmt, int num_packed_components);
hipError_t hipTexRefSetMaxAnisotropy(textureReference* tex_ref, unsigned int max_aniso);
hipError_t hipTexRefSetMipmapFilterMode(textureReference* tex_ref, hipTextureFilterMode fm);
hipError_t hipTexRefSetMipmapLevelBias(textureReference* tex_ref, float bias);
hipError_t hipTexRefSetMipmapLevelClamp(textureReference* tex_ref, float min_mip_map_level_clamp,
                                        float max_mip_map_level_clamp);
hipError_t hipTexRefSetMipmappedArray(textureReference* tex_ref, hipMipmappedArray* mipmapped_array,
                                      unsigned int flags);
hipError_t hipUnbindTexture(const textureReference* tex);

HIPZE_END_API
