// Sampling textures, and reading and writing surfaces.
#include "harness.h"

texture<unsigned char, hipTextureType2D, hipReadModeNormalizedFloat> reference;

// An array whose texel (x, y, z) is x + 10 y + 100 z.
template <class T> hipArray_t ramp(size_t width, size_t height, size_t depth, unsigned flags = 0) {
  const hipChannelFormatDesc format = hipCreateChannelDesc<T>();
  hipArray_t array;
  OK(hipMalloc3DArray(&array, &format, {width, height, depth}, flags));
  std::vector<T> texels;
  for (size_t i = 0; i < width * height * std::max(depth, 1ul); i++)
    texels.push_back(i % width + i / width % height * 10 + i / width / height * 100);
  hipMemcpy3DParms copy{};
  copy.srcPtr = {texels.data(), width * sizeof(T), width, height};
  copy.dstArray = array, copy.extent = {width, height, std::max(depth, 1ul)}, copy.kind = hipMemcpyHostToDevice;
  OK(hipMemcpy3D(&copy));
  return array;
}

hipResourceDesc resource_of(hipArray_t array) {
  hipResourceDesc resource{hipResourceTypeArray};
  return resource.res.array.array = array, resource;
}

hipTextureObject_t texture_of(hipResourceDesc resource, hipTextureDesc sampling) {
  hipTextureObject_t object;
  OK(hipCreateTextureObject(&object, &resource, &sampling, nullptr));
  return object;
}

template <class Function> void expect_values(std::vector<float> wanted, Function function, int line = __builtin_LINE()) {
  expect_each(on_device<float>(1, wanted.size(), function), [&](int id) { return wanted[id]; }, line);
}

CASE(address_modes) {
  const std::pair<hipTextureAddressMode, std::vector<float>> modes[] = {{hipAddressModeWrap, {12, 13, 10, 11, 12, 13, 10, 11}},
                                                                        {hipAddressModeClamp, {10, 10, 10, 11, 12, 13, 13, 13}},
                                                                        {hipAddressModeMirror, {11, 10, 10, 11, 12, 13, 13, 12}},
                                                                        {hipAddressModeBorder, {0, 0, 10, 11, 12, 13, 0, 0}}};
  for (const auto& [mode, wanted] : modes) {
    hipTextureDesc sampling{{mode, mode}};
    sampling.normalizedCoords = 1;
    const auto object = texture_of(resource_of(ramp<float>(4, 2, 0)), sampling);
    expect_values(wanted, [=] __device__(int id) { return tex2D<float>(object, (id - 1.5f) / 4, 0.75f); });
  }
}

CASE(filters_and_layers) {
  const hipTextureDesc linear{{hipAddressModeClamp, hipAddressModeClamp, hipAddressModeClamp}, hipFilterModeLinear};
  const auto solid = texture_of(resource_of(ramp<float>(4, 3, 2)), linear);
  expect_values({65, 65, 65, 65.25, 65.5}, [=] __device__(int id) { return tex3D<float>(solid, id / 4.f, 2, 1); });
  const auto layers = texture_of(resource_of(ramp<short>(4, 3, 2, hipArrayLayered)), {{hipAddressModeClamp, hipAddressModeClamp}});
  expect_values({21, 121, 121}, [=] __device__(int id) { return tex2DLayered<short>(layers, 1.5f, 2.5f, id); });
  const auto flat = texture_of(resource_of(ramp<float>(4, 3, 0)), linear);
  expect_values({21, 22, 12, 11}, [=] __device__(int id) { return tex2Dgather<float4>(flat, 2, 2)[id]; });
}

CASE(linear_memory_and_references) {
  hipResourceDesc resource{hipResourceTypeLinear};
  int2* pairs = device_zeros<int2>(3);
  on_device(1, 3, [=] __device__(int id) { return pairs[id] = int2(id, -7 - id), 0; });
  resource.res.linear = {pairs, hipCreateChannelDesc<int2>(), 3 * sizeof(int2)};
  const auto object = texture_of(resource, {});
  expect_values({0, -7, -8, -9, 0}, [=] __device__(int id) { return tex1Dfetch<int2>(object, id - 1).y; });
  OK(hipBindTextureToArray(reference, ramp<unsigned char>(4, 3, 0)));
  expect_values({20 / 255.f, 21 / 255.f}, [] __device__(int id) { return tex2D(reference, id, 2); });
}

CASE(mipmaps) {
  const hipChannelFormatDesc format = hipCreateChannelDesc<float>();
  hipResourceDesc resource{hipResourceTypeMipmappedArray};
  OK(hipMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, {2, 2, 0}, 2, 0));
  for (size_t level = 0; level < 2; level++) {
    hipArray_t array;
    OK(hipGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, level));
    const std::vector<float> texels(4, 8 * level + 2);
    OK(hipMemcpy2DToArray(array, 0, 0, texels.data(), 8, 8 >> level, 2 >> level, hipMemcpyHostToDevice));
  }
  hipTextureDesc sampling{};
  sampling.normalizedCoords = 1, sampling.mipmapFilterMode = hipFilterModeLinear, sampling.maxMipmapLevelClamp = 1;
  const auto object = texture_of(resource, sampling);
  expect_values({2, 6, 10, 10}, [=] __device__(int id) { return tex2DLod<float>(object, 0.3f, 0.3f, id / 2.f); });
}

CASE(surfaces) {
  const hipResourceDesc resource = resource_of(ramp<float>(4, 3, 0, hipArraySurfaceLoadStore));
  hipSurfaceObject_t surface;
  OK(hipCreateSurfaceObject(&surface, &resource));
  on_device(1, 3, [=] __device__(int id) { return surf2Dwrite(-1.f, surface, 4 * (id + 3), 1), 0; });
  expect_values({10, 11, 12, -1, 0, 20}, [=] __device__(int id) {
    float value;
    return surf2Dread(&value, surface, 4 * (id % 5), 1 + id / 5), value;
  });
}

CASE(cube_maps) {
  // Towards each face, a little to one side and up or down, so that each finds another of its four texels.
  const float3 towards[] = {{2, 1, 1}, {-2, 1, 1}, {1, 2, 1}, {1, -2, 1}, {-1, -1, 2}, {-1, -1, -2}};
  const hipTextureDesc nearest{{hipAddressModeClamp, hipAddressModeClamp}};
  const auto one = texture_of(resource_of(ramp<float>(2, 2, 6, hipArrayCubemap)), nearest);
  expect_values({0, 101, 211, 301, 410, 511},
                [=] __device__(int id) { return texCubemap<float>(one, towards[id].x, towards[id].y, towards[id].z); });

  const hipResourceDesc two = resource_of(ramp<float>(2, 2, 12, hipArrayCubemap | hipArrayLayered));
  const auto layers = texture_of(two, nearest);
  hipSurfaceObject_t surface;
  OK(hipCreateSurfaceObject(&surface, &two));
  on_device(1, 1, [=] __device__(int) { return surfCubemapLayeredwrite(-5.f, surface, 4, 1, 2, 1), 0; });
  expect_values({211, -5, -5}, [=] __device__(int id) { return texCubemapLayered<float>(layers, 1, 2, 1, id); });
}

// Level n of the result holds n everywhere.
hipTextureObject_t numbered_levels(size_t side, size_t depth, unsigned flags) {
  const hipChannelFormatDesc format = hipCreateChannelDesc<float>();
  hipResourceDesc resource{hipResourceTypeMipmappedArray};
  OK(hipMallocMipmappedArray(&resource.res.mipmap.mipmap, &format, {side, side, depth}, 4, flags));
  for (size_t level = 0; level < 4; level++, side /= 2) {
    std::vector<float> texels(side * side * 6, level);
    hipMemcpy3DParms copy{};
    OK(hipGetMipmappedArrayLevel(&copy.dstArray, resource.res.mipmap.mipmap, level));
    copy.srcPtr = {texels.data(), side * 4, side, side};
    copy.extent = {side, side, std::max(depth, 1ul)}, copy.kind = hipMemcpyHostToDevice;
    OK(hipMemcpy3D(&copy));
  }
  hipTextureDesc sampling{};
  sampling.normalizedCoords = 1, sampling.maxMipmapLevelClamp = 3;
  return texture_of(resource, sampling);
}

CASE(gradients_choose_the_level) {
  const auto flat = numbered_levels(8, 0, 0), cube = numbered_levels(8, 6, hipArrayCubemap);
  expect_values({0, 0, 1, 2, 2, 2, 3}, [=] __device__(int id) {
    return tex2DGrad<float>(flat, 0.5f, 0.5f, float2(0.01f, 0), float2(0.6f, 0.8f) * (id / 8.f));
  });
  // A face that is 4 away is 8 wide.
  expect_values({0, 0, 1, 2, 2, 2, 3}, [=] __device__(int id) {
    return texCubemapGrad<float>(cube, 0, -4, 0, float4(id, 0, 0, 0), float4(0, 0, 0, 0));
  });
}
