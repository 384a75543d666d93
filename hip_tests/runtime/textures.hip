// The host's side of textures and surfaces: what it accepts, what it reports, and the descriptor that kernels get.
#include <hip/detail/texture_descriptor.h>
#include <hip/texture_types.h>

#include "cases.h"

texture<float, hipTextureType2D> reference;
__global__ void find_reference(hipTextureObject_t* object) { *object = reference.textureObject; }

struct Descriptor {
  __hip_image image;
  std::vector<__hip_image_level> levels;
  explicit Descriptor(const void* object) : image(download((const __hip_image*)object, 1)[0]) {
    levels = download((const __hip_image_level*)((const __hip_image*)object + 1), image.levels);
  }
};

static const hipChannelFormatDesc one_float = hipCreateChannelDesc<float>();

CASE(objects_describe_plain_memory) {
  float* memory = device_zeros<float>(64);
  hipResourceDesc resource{hipResourceTypePitch2D}, resource_found;
  resource.res.pitch2D = {memory, one_float, 6, 8, 32};
  hipTextureDesc sampling{{hipAddressModeWrap, hipAddressModeBorder}, hipFilterModeLinear}, sampling_found;
  sampling.borderColor[3] = 0.5f;
  hipTextureObject_t object;
  OK(hipCreateTextureObject(&object, &resource, &sampling, nullptr));
  Descriptor found(object);
  EXPECT(found.image.bits == 32 && found.image.channels == 1 && found.image.kind == hipChannelFormatKindFloat);
  EXPECT(found.image.address_mode[0] == hipAddressModeClamp && found.image.address_mode[1] == hipAddressModeBorder);
  EXPECT(found.image.filter_mode == hipFilterModeLinear && found.image.border[3] == 0.5f && found.image.flags == 0);
  EXPECT(found.levels[0].data == (char*)memory && found.levels[0].pitch == 32 && found.levels[0].height == 8);
  OK(hipGetTextureObjectResourceDesc(&resource_found, object));
  OK(hipGetTextureObjectTextureDesc(&sampling_found, object));
  EXPECT(resource_found.res.pitch2D.width == 6 && sampling_found.addressMode[0] == hipAddressModeWrap);

  HIP_RESOURCE_DESC driver_resource;
  HIP_TEXTURE_DESC driver_sampling;
  OK(hipTexObjectGetResourceDesc(&driver_resource, object));
  OK(hipTexObjectGetTextureDesc(&driver_sampling, object));
  OK(hipDestroyTextureObject(object));
  FAILS(hipDestroyTextureObject(object), hipErrorInvalidValue);
  EXPECT(driver_resource.res.pitch2D.format == HIP_AD_FORMAT_FLOAT && driver_resource.res.pitch2D.pitchInBytes == 32);
  driver_sampling.flags |= HIP_TRSF_NORMALIZED_COORDINATES;
  OK(hipTexObjectCreate(&object, &driver_resource, &driver_sampling, nullptr));
  EXPECT(Descriptor(object).image.flags == __hip_image_normalized_coordinates);
  EXPECT(Descriptor(object).image.address_mode[0] == hipAddressModeWrap && Descriptor(object).levels[0].width == 6);
  OK(hipTexObjectDestroy(object));
  resource.res.pitch2D.height = 9;
  FAILS(hipCreateTextureObject(&object, &resource, &sampling, nullptr), hipErrorInvalidValue);
  FAILS(hipCreateSurfaceObject((hipSurfaceObject_t*)&object, &resource), hipErrorInvalidValue);
}

CASE(a_view_picks_levels_layers_and_a_format) {
  hipMipmappedArray_t mipmaps, other;
  hipArray_t level, same;
  OK(hipMallocMipmappedArray(&mipmaps, &one_float, {8, 2, 5}, 9, hipArrayLayered));
  OK(hipGetMipmappedArrayLevel(&level, mipmaps, 2));
  // Freeing a level leaves it to the mipmapped array.
  OK(hipFreeArray(level));
  OK(hipMipmappedArrayGetLevel(&same, mipmaps, 2));
  FAILS(hipGetMipmappedArrayLevel(&same, mipmaps, 4), hipErrorInvalidValue);
  HIP_ARRAY3D_DESCRIPTOR shape;
  OK(hipArray3DGetDescriptor(&shape, level));
  EXPECT(level == same && shape.Width == 2 && shape.Height == 1 && shape.Depth == 5);
  OK(hipMipmappedArrayCreate(&other, &shape, 2));
  OK(hipMipmappedArrayDestroy(other));

  hipResourceDesc resource{hipResourceTypeArray};
  resource.res.array.array = level;
  hipSurfaceObject_t surface;
  OK(hipCreateSurfaceObject(&surface, &resource));
  const __hip_image_level whole = Descriptor(surface).levels[0];
  OK(hipDestroySurfaceObject(surface));

  resource = {hipResourceTypeMipmappedArray};
  resource.res.mipmap.mipmap = mipmaps;
  hipTextureDesc sampling{};
  hipResourceViewDesc view{hipResViewFormatUnsignedChar4, 8, 2, 5, 2, 3, 1, 2}, view_found;
  HIP_RESOURCE_VIEW_DESC driver_view;
  hipTextureObject_t object;
  OK(hipCreateTextureObject(&object, &resource, &sampling, &view));
  OK(hipGetTextureObjectResourceViewDesc(&view_found, object));
  OK(hipTexObjectGetResourceViewDesc(&driver_view, object));
  Descriptor found(object);
  EXPECT(found.image.levels == 2 && found.image.channels == 4 && found.image.flags == __hip_image_layered);
  EXPECT(found.levels[0].data == whole.data + whole.slice_pitch && found.levels[0].depth == 2);
  EXPECT(view_found.lastLayer == 2 && driver_view.firstMipmapLevel == 2);
  view.format = hipResViewFormatFloat2;
  FAILS(hipCreateTextureObject(&object, &resource, &sampling, &view), hipErrorInvalidValue);
  OK(hipFreeMipmappedArray(mipmaps));
  FAILS(hipArray3DGetDescriptor(&shape, level), hipErrorInvalidHandle);
}

static Descriptor seen_by_kernels() {
  static hipTextureObject_t* object = device_zeros<hipTextureObject_t>(1);
  find_reference<<<1, 1>>>(object);
  return Descriptor(download(object, 1)[0]);
}

CASE(a_reference_follows_its_bindings) {
  float* memory = device_zeros<float>(64);
  hipArray_t array, array_found;
  hipMipmappedArray_t mipmaps, mipmaps_found;
  const textureReference* found;
  size_t offset = 1;
  void* address;
  OK(hipMallocArray(&array, &one_float, 5, 3));
  OK(hipMallocMipmappedArray(&mipmaps, &one_float, {4, 4, 0}, 3));
  OK(hipGetTextureReference(&found, &reference));
  OK(hipBindTexture(nullptr, reference, memory + 4));
  OK(hipGetTextureAlignmentOffset(&offset, found));
  EXPECT(seen_by_kernels().levels[0].width == 60 && offset == 0);
  OK(hipBindTexture2D(nullptr, reference, memory, 7, 2, 32));
  OK(hipTexRefGetAddress(&address, found));
  EXPECT(seen_by_kernels().levels[0].width == 7 && address == memory);
  OK(hipBindTextureToArray(reference, array));
  OK(hipTexRefGetArray(&array_found, found));
  EXPECT(seen_by_kernels().levels[0].height == 3 && array_found == array);
  OK(hipBindTextureToMipmappedArray(reference, mipmaps));
  OK(hipTexRefGetMipMappedArray(&mipmaps_found, found));
  EXPECT(seen_by_kernels().image.levels == 3 && mipmaps_found == mipmaps);

  float color[4] = {1, 2, 3, 4}, bias, least, most;
  OK(hipTexRefSetBorderColor(&reference, color));
  OK(hipTexRefSetFlags(&reference, HIP_TRSF_NORMALIZED_COORDINATES | HIP_TRSF_READ_AS_INTEGER));
  OK(hipTexRefSetAddressMode(&reference, 1, hipAddressModeMirror));
  OK(hipTexRefSetFilterMode(&reference, hipFilterModeLinear));
  OK(hipTexRefSetMipmapFilterMode(&reference, hipFilterModeLinear));
  OK(hipTexRefSetMipmapLevelBias(&reference, 0.5f));
  OK(hipTexRefSetMipmapLevelClamp(&reference, 1, 2));
  OK(hipTexRefSetMaxAnisotropy(&reference, 4));
  const __hip_image image = seen_by_kernels().image;
  EXPECT(image.address_mode[1] == hipAddressModeMirror && image.filter_mode && image.mipmap_filter_mode);
  EXPECT(image.level_bias == 0.5f && image.min_level == 1 && image.max_level == 2 && image.border[2] == 3);
  hipTextureAddressMode mode;
  hipTextureFilterMode filters[2];
  unsigned flags;
  int anisotropy;
  color[3] = 0;
  OK(hipTexRefGetBorderColor(color, found));
  OK(hipTexRefGetFlags(&flags, found));
  OK(hipTexRefGetAddressMode(&mode, found, 1));
  OK(hipTexRefGetFilterMode(&filters[0], found));
  OK(hipTexRefGetMipmapFilterMode(&filters[1], found));
  OK(hipTexRefGetMipmapLevelBias(&bias, found));
  OK(hipTexRefGetMipmapLevelClamp(&least, &most, found));
  OK(hipTexRefGetMaxAnisotropy(&anisotropy, found));
  EXPECT(color[3] == 4 && flags == 3 && mode == hipAddressModeMirror && filters[0] && filters[1]);
  EXPECT(bias == 0.5f && least == 1 && most == 2 && anisotropy == 4);
  FAILS(hipTexRefSetAddressMode(&reference, 3, mode), hipErrorInvalidValue);

  OK(hipTexRefSetArray(&reference, array, HIP_TRSA_OVERRIDE_FORMAT));
  EXPECT(seen_by_kernels().levels[0].width == 5);
  OK(hipTexRefSetMipmappedArray(&reference, mipmaps, HIP_TRSA_OVERRIDE_FORMAT));
  EXPECT(seen_by_kernels().levels[0].width == 4);
  OK(hipUnbindTexture(reference));
  FAILS(hipTexRefGetArray(&array_found, found), hipErrorInvalidValue);
}

CASE(a_loaded_module_has_references_too) {
  hipModule_t module;
  hipFunction_t find;
  textureReference* lookup;
  hipArray_Format format;
  int *memory = device_zeros<int>(64), channels;
  hipTextureObject_t* object = device_zeros<hipTextureObject_t>(1);
  OK(hipModuleLoad(&module, beside_program("kernels.co").c_str()));
  OK(hipModuleGetFunction(&find, module, "find_lookup"));
  FAILS(hipModuleGetTexRef(&lookup, module, "offset"), hipErrorNotFound);
  OK(hipModuleGetTexRef(&lookup, module, "lookup"));
  auto width = [&] {
    void* arguments[] = {&object};
    OK(hipModuleLaunchKernel(find, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
    return Descriptor(download(object, 1)[0]).levels[0].width;
  };
  OK(hipTexRefSetFormat(lookup, HIP_AD_FORMAT_SIGNED_INT16, 4));
  OK(hipTexRefGetFormat(&format, &channels, lookup));
  OK(hipTexRefSetAddress(nullptr, lookup, memory, 80));
  EXPECT(width() == 10 && format == HIP_AD_FORMAT_SIGNED_INT16 && channels == 4);
  const HIP_ARRAY_DESCRIPTOR shape{3, 2, HIP_AD_FORMAT_SIGNED_INT32, 1};
  OK(hipTexRefSetAddress2D(lookup, &shape, memory, 16));
  EXPECT(width() == 3);
  OK(hipModuleUnload(module));
}

CASE(arrays_end_at_the_devices_limits) {
  hipDeviceProp_t limits;
  OK(hipGetDeviceProperties(&limits, 0));
  auto make = [](size_t width, size_t height, size_t depth, unsigned flags = 0) {
    hipArray_t array;
    const hipError_t error = hipMalloc3DArray(&array, &one_float, {width, height, depth}, flags);
    return error ? error : hipFreeArray(array);
  };
  for (int more : {0, 1}) {
    const hipError_t expected = more ? hipErrorInvalidValue : hipSuccess;
    EXPECT(make(limits.maxTexture1D + more, 0, 0) == expected && make(1, limits.maxTexture2D[1] + more, 0) == expected);
    EXPECT(make(1, 1, limits.maxTexture3D[2] + more) == expected);
    EXPECT(make(1, 0, limits.maxTexture1DLayered[1] + more, hipArrayLayered) == expected);
  }
  size_t width;
  OK(hipDeviceGetTexture1DLinearMaxWidth(&width, &one_float, 0));
  EXPECT(width == size_t(limits.maxTexture1DLinear) && limits.maxTexture2D[1] == attribute(hipDeviceAttributeMaxTexture2DHeight));
}

CASE(a_mipmapped_array_tells_its_size_and_its_levels_their_type) {
  hipMipmappedArray_t mipmaps;
  hipArrayMemoryRequirements needs;
  hipArray_t level;
  hipMemoryType type;
  OK(hipMallocMipmappedArray(&mipmaps, &one_float, {256, 4, 0}, 2, 0));
  OK(hipMipmappedArrayGetMemoryRequirements(&needs, mipmaps, 0));
  OK(hipGetMipmappedArrayLevel(&level, mipmaps, 1));
  OK(hipPointerGetAttribute(&type, HIP_POINTER_ATTRIBUTE_MEMORY_TYPE, level));
  EXPECT(needs.size == (256 * 4 + 128 * 2) * sizeof(float) && type == hipMemoryTypeArray);
  OK(hipFreeMipmappedArray(mipmaps));
  FAILS(hipFreeMipmappedArray(mipmaps), hipErrorContextIsDestroyed);
}

CHILD(anisotropic) {
  hipResourceDesc resource{hipResourceTypeMipmappedArray};
  OK(hipMallocMipmappedArray(&resource.res.mipmap.mipmap, &one_float, {8, 8, 0}, 3));
  hipTextureDesc sampling{};
  sampling.maxAnisotropy = 4;
  hipTextureObject_t object;
  for (int i = 0; i < 2; i++) OK(hipCreateTextureObject(&object, &resource, &sampling, nullptr));
}

CASE(a_wish_for_anisotropy_gets_one_line) { EXPECT(child("anisotropic").count("maxAnisotropy is ignored") == 1); }
