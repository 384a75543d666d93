// Copies and fills of every shape, between every kind of memory.
#include <numeric>
#include <random>

#include "cases.h"

using Bytes = std::vector<unsigned char>;
constexpr size_t buffer_bytes = 40000;

__device__ int table[4] = {1, 2, 3, 4};

static Bytes read(const void* memory, size_t size) {
  Bytes bytes(size);
  OK(hipMemcpy(bytes.data(), memory, size, hipMemcpyDefault));
  return bytes;
}

static Bytes scribble(void* memory, size_t size, std::mt19937& random) {
  Bytes bytes(size);
  for (auto& byte : bytes) byte = random();
  OK(hipMemcpy(memory, bytes.data(), size, hipMemcpyDefault));
  return bytes;
}

// One buffer of each kind. The pageable one is last.
static std::vector<char*> buffers() {
  static std::vector<std::vector<char>> kept;
  auto pageable = [](size_t bytes) { return kept.emplace_back(bytes).data(); };
  char *managed, *registered = pageable(buffer_bytes + 100) + 100;
  OK(hipMallocManaged(&managed, buffer_bytes));
  OK(hipHostRegister(registered, buffer_bytes, 0));
  return {device_zeros<char>(buffer_bytes), pinned<char>(buffer_bytes), managed, registered, pageable(buffer_bytes)};
}

// A random region of a buffer.
struct Region {
  hipPitchedPtr memory;
  hipPos origin;
  Region(char* base, hipExtent extent, std::mt19937& random) {
    auto slack = [&] { return random() % 2 * (random() % 4); };
    origin = {slack(), slack(), slack()};
    memory = {base, origin.x + extent.width + slack(), extent.width, origin.y + extent.height + slack()};
  }
  size_t at(size_t x, size_t y, size_t z) const {
    return ((origin.z + z) * memory.ysize + origin.y + y) * memory.pitch + origin.x + x;
  }
  char* start() const { return (char*)memory.ptr + at(0, 0, 0); }
};

template <class Visit> static void for_each_byte(hipExtent extent, Visit visit) {
  for (size_t z = 0; z < extent.depth; z++)
    for (size_t y = 0; y < extent.height; y++)
      for (size_t x = 0; x < extent.width; x++) visit(x, y, z);
}

CASE(regions_are_copied_between_all_kinds_of_memory) {
  std::mt19937 random(1);
  hipStream_t stream = new_stream();
  std::vector<char*> sources = buffers(), targets = buffers();
  for (int round = 0; round < 250; round++) {
    const int form = round / 25;
    const bool is_flat = form >= 4;
    hipExtent extent{1 + random() % 300, 1 + random() % 12, is_flat ? 1 : 1 + random() % 4};
    if (form == 9) extent = {1 + random() % 2000, 1, 1};
    Region from(sources[round % 5], extent, random), to(targets[round / 5 % 5], extent, random);
    Bytes source = scribble(from.memory.ptr, buffer_bytes, random),
          expected = scribble(to.memory.ptr, buffer_bytes, random);
    for_each_byte(extent, [&](size_t x, size_t y, size_t z) { expected[to.at(x, y, z)] = source[from.at(x, y, z)]; });

    hipMemcpy3DParms volume{nullptr, from.origin, from.memory, nullptr, to.origin, to.memory, extent, hipMemcpyDefault};
    HIP_MEMCPY3D driver{from.origin.x, from.origin.y, from.origin.z, 0, hipMemoryTypeUnified, nullptr, from.memory.ptr,
                        nullptr, from.memory.pitch, from.memory.ysize, to.origin.x, to.origin.y, to.origin.z, 0,
                        hipMemoryTypeUnified, nullptr, to.memory.ptr, nullptr, to.memory.pitch, to.memory.ysize,
                        extent.width, extent.height, extent.depth};
    hip_Memcpy2D area{0,
                      0,
                      hipMemoryTypeUnified,
                      nullptr,
                      from.start(),
                      nullptr,
                      from.memory.pitch,
                      0,
                      0,
                      hipMemoryTypeUnified,
                      nullptr,
                      to.start(),
                      nullptr,
                      to.memory.pitch,
                      extent.width,
                      extent.height};
    auto [width, height, depth] = extent;
    size_t to_pitch = to.memory.pitch, from_pitch = from.memory.pitch;
    switch (form) {
      case 0: OK(hipMemcpy3D(&volume)); break;
      case 1: OK(hipMemcpy3DAsync(&volume, stream)); break;
      case 2: OK(hipDrvMemcpy3D(&driver)); break;
      case 3: OK(hipDrvMemcpy3DAsync(&driver, stream)); break;
      case 4: OK(hipMemcpy2D(to.start(), to_pitch, from.start(), from_pitch, width, height, hipMemcpyDefault)); break;
      case 5:
        OK(hipMemcpy2DAsync(to.start(), to_pitch, from.start(), from_pitch, width, height, hipMemcpyDefault, stream));
        break;
      case 6: OK(hipMemcpyParam2D(&area)); break;
      case 7: OK(hipMemcpyParam2DAsync(&area, stream)); break;
      case 8: OK(hipDrvMemcpy2DUnaligned(&area)); break;
      case 9: OK(hipMemcpyWithStream(to.start(), from.start(), width, hipMemcpyDefault, stream)); break;
    }
    EXPECT(read(to.memory.ptr, buffer_bytes) == expected);
  }
}

CASE(regions_are_filled) {
  std::mt19937 random(2);
  std::vector<char*> targets = buffers();
  for (int round = 0; round < 192; round++) {
    const int form = round / 4 % 12, value = random();
    const size_t element = form < 8 ? 1 : form < 10 ? 2 : 4, count = 1 + random() % 500;
    hipExtent extent{1 + random() % 300, 1 + random() % 12, form < 2 ? 1 + random() % 4 : 1};
    if (form >= 4) extent = {count * element, 1, 1};
    Region to(targets[round % 4], extent, random);
    Bytes expected = scribble(to.memory.ptr, buffer_bytes, random);
    for_each_byte(extent, [&](size_t x, size_t y, size_t z) { expected[to.at(x, y, z)] = value >> x % element * 8; });
    hipPitchedPtr start = to.memory;
    start.ptr = to.start();
    switch (form) {
      case 0: OK(hipMemset3D(start, value, extent)); break;
      case 1: OK(hipMemset3DAsync(start, value, extent)); break;
      case 2: OK(hipMemset2D(start.ptr, start.pitch, value, extent.width, extent.height)); break;
      case 3: OK(hipMemset2DAsync(start.ptr, start.pitch, value, extent.width, extent.height)); break;
      case 4: OK(hipMemset(start.ptr, value, count)); break;
      case 5: OK(hipMemsetAsync(start.ptr, value, count)); break;
      case 6: OK(hipMemsetD8(start.ptr, value, count)); break;
      case 7: OK(hipMemsetD8Async(start.ptr, value, count)); break;
      case 8: OK(hipMemsetD16(start.ptr, value, count)); break;
      case 9: OK(hipMemsetD16Async(start.ptr, value, count)); break;
      case 10: OK(hipMemsetD32(start.ptr, value, count)); break;
      case 11: OK(hipMemsetD32Async(start.ptr, value, count)); break;
    }
    EXPECT(read(to.memory.ptr, buffer_bytes) == expected);
  }
}

CASE(columns_of_one_buffer_can_be_copied_into_each_other) {
  int* matrix = device_zeros<int>(6);
  int values[] = {1, 0, 2, 0, 3, 0};
  OK(hipMemcpyHtoD(matrix, values, sizeof values));
  OK(hipMemcpy2D(matrix + 1, 8, matrix, 8, 4, 3, hipMemcpyDeviceToDevice));
  EXPECT((download(matrix, 6) == std::vector<int>{1, 1, 2, 2, 3, 3}));
}

CASE(driver_style_copies_move_a_value_along) {
  int *device = device_zeros<int>(4), *host = pinned<int>(3);
  host[0] = 9;
  OK(hipMemcpyHtoD(device, host, 4));
  OK(hipMemcpyDtoD(device + 1, device, 4));
  OK(hipMemcpyDtoH(host + 1, device + 1, 4));
  OK(hipMemcpyHtoDAsync(device + 2, host + 1, 4, nullptr));
  OK(hipMemcpyDtoDAsync(device + 3, device + 2, 4, nullptr));
  OK(hipMemcpyDtoHAsync(host + 2, device + 3, 4, nullptr));
  OK(hipDeviceSynchronize());
  EXPECT(host[2] == 9);
}

CASE(variables_are_copied_by_their_symbols) {
  int values[4] = {7, 8}, *address;
  size_t size;
  OK(hipMemcpyToSymbol(HIP_SYMBOL(table), values, 4, 4));
  OK(hipMemcpyToSymbolAsync(HIP_SYMBOL(table), values + 1, 4, 12, hipMemcpyHostToDevice));
  OK(hipMemcpyFromSymbol(values, HIP_SYMBOL(table), 8));
  OK(hipMemcpyFromSymbolAsync(values + 2, HIP_SYMBOL(table), 8, 8, hipMemcpyDeviceToHost));
  OK(hipGetSymbolAddress((void**)&address, HIP_SYMBOL(table)));
  OK(hipGetSymbolSize(&size, HIP_SYMBOL(table)));
  EXPECT(size == 16 && download(address, 4) == std::vector<int>(values, values + 4));
  EXPECT((download(address, 4) == std::vector<int>{1, 7, 3, 8}));
  FAILS(hipMemcpyToSymbol(HIP_SYMBOL(table), values, 8, 12), hipErrorInvalidValue);
  FAILS(hipMemcpyToSymbol(HIP_SYMBOL(table), values, 4, 0, hipMemcpyDeviceToHost), hipErrorInvalidMemcpyDirection);
  FAILS(hipMemcpyToSymbol(values, values, 4), hipErrorInvalidSymbol);
  FAILS(hipFree(address), hipErrorInvalidValue);
}

CASE(bad_copies_and_fills_are_refused) {
  char *device = device_zeros<char>(64), host[128];
  OK(hipMemcpy(nullptr, nullptr, 0, hipMemcpyDefault));
  OK(hipMemset(nullptr, 0, 0));
  FAILS(hipMemcpy(nullptr, host, 1, hipMemcpyDefault), hipErrorInvalidValue);
  FAILS(hipMemcpy(device + 1, host, 64, hipMemcpyDefault), hipErrorInvalidValue);
  FAILS(hipMemcpy(host, device, SIZE_MAX, hipMemcpyDefault), hipErrorInvalidValue);
  FAILS(hipMemcpy(device, host, 1, hipMemcpyKind(7)), hipErrorInvalidMemcpyDirection);
  FAILS(hipMemcpy2D(device, 8, host, 16, 9, 2, hipMemcpyDefault), hipErrorInvalidPitchValue);
  FAILS(hipMemcpy2D(device, 8, host, 8, 8, 9, hipMemcpyDefault), hipErrorInvalidValue);
  FAILS(hipMemcpy3D(nullptr), hipErrorInvalidValue);
  FAILS(hipDrvMemcpy3D(nullptr), hipErrorInvalidValue);
  FAILS(hipMemset(host, 0, 1), hipErrorInvalidValue);
  FAILS(hipMemsetD32(device, 0, 17), hipErrorInvalidValue);
  FAILS(hipMemsetD32(device, 0, SIZE_MAX / 2), hipErrorInvalidValue);
  FAILS(hipMemset2D(device, 8, 0, 9, 2), hipErrorInvalidValue);
}

CASE(arrays_hold_what_each_kind_of_copy_puts_there) {
  const hipChannelFormatDesc format = hipCreateChannelDesc(32, 0, 0, 0, hipChannelFormatKindSigned);
  const HIP_ARRAY_DESCRIPTOR description{4, 3, HIP_AD_FORMAT_SIGNED_INT32, 1};
  hipArray_t a, b;
  OK(hipMallocArray(&a, &format, 4, 3));
  OK(hipArrayCreate(&b, &description));
  std::vector<int> counting(12), found(12), zeros(12);
  std::iota(counting.begin(), counting.end(), 0);
  int* device = device_zeros<int>(12);
  auto contents = [&](hipArray_t array) {
    OK(hipMemcpy2DFromArray(found.data(), 16, array, 0, 0, 16, 3, hipMemcpyDeviceToHost));
    return found;
  };
  OK(hipMemcpy2DToArray(a, 0, 0, counting.data(), 16, 16, 3, hipMemcpyHostToDevice));
  OK(hipMemcpy2DToArrayAsync(b, 0, 0, zeros.data(), 16, 16, 3, hipMemcpyHostToDevice));
  OK(hipMemcpy2DArrayToArray(b, 8, 0, a, 4, 1, 8, 2, hipMemcpyDeviceToDevice));
  EXPECT((contents(b) == std::vector<int>{0, 0, 5, 6, 0, 0, 9, 10, 0, 0, 0, 0}));
  OK(hipMemcpyToArray(b, 12, 0, &counting[1], 28, hipMemcpyHostToDevice));
  EXPECT((contents(b) == std::vector<int>{0, 0, 5, 1, 2, 3, 4, 5, 6, 7, 0, 0}));
  OK(hipMemcpyFromArray(device, a, 8, 1, 16, hipMemcpyDeviceToDevice));
  OK(hipMemcpy2DFromArrayAsync(device + 4, 4, a, 4, 0, 4, 2, hipMemcpyDeviceToDevice));
  EXPECT((download(device, 6) == std::vector<int>{6, 7, 8, 9, 1, 5}));

  OK(hipMemcpyHtoA(b, 0, &counting[11], 4));
  OK(hipMemcpyAtoA(a, 4, b, 0, 4));
  OK(hipMemcpyAtoD(device, a, 4, 4));
  OK(hipMemcpyDtoA(a, 8, device, 4));
  OK(hipMemcpyAtoH(&found[0], a, 8, 4));
  OK(hipMemcpyHtoAAsync(b, 12, &found[0], 4, nullptr));
  OK(hipMemcpyAtoHAsync(&found[1], b, 12, 4, nullptr));
  OK(hipDeviceSynchronize());
  EXPECT(found[1] == 11);

  HIP_ARRAY_DESCRIPTOR reported;
  OK(hipArrayGetDescriptor(&reported, a));
  EXPECT(reported.Width == 4 && reported.Height == 3 && reported.Format == description.Format &&
         reported.NumChannels == 1);
  FAILS(hipMemcpy2DToArray(a, 4, 0, counting.data(), 16, 16, 1, hipMemcpyHostToDevice), hipErrorInvalidValue);
  FAILS(hipMemcpyToArray(a, 0, 2, counting.data(), 20, hipMemcpyHostToDevice), hipErrorInvalidValue);
  OK(hipFreeArray(a));
  OK(hipArrayDestroy(b));
  FAILS(hipArrayGetDescriptor(&reported, a), hipErrorInvalidHandle);
}

CASE(arrays_of_three_dimensions_count_in_elements) {
  const HIP_ARRAY3D_DESCRIPTOR description{3, 2, 2, HIP_AD_FORMAT_UNSIGNED_INT8, 2, 0};
  HIP_ARRAY3D_DESCRIPTOR reported;
  hipChannelFormatDesc format;
  hipExtent extent;
  hipArray_t a, b;
  OK(hipArray3DCreate(&a, &description));
  OK(hipGetChannelDesc(&format, a));
  OK(hipArrayGetInfo(nullptr, &extent, nullptr, a));
  OK(hipMalloc3DArray(&b, &format, extent, 0));
  OK(hipArray3DGetDescriptor(&reported, b));
  EXPECT(reported.Width == 3 && reported.Depth == 2 && reported.Format == description.Format &&
         reported.NumChannels == 2);
  uint16_t values[12], corner = 0;
  std::iota(values, values + 12, 100);
  hipMemcpy3DParms in{nullptr, {}, {values, 6, 3, 2}, a, {}, {}, extent, hipMemcpyHostToDevice};
  hipMemcpy3DParms across{a, {}, {}, b, {}, {}, extent, hipMemcpyDeviceToDevice};
  hipMemcpy3DParms out{b, {2, 0, 1}, {}, nullptr, {}, {&corner, 2, 1, 1}, {1, 1, 1}, hipMemcpyDeviceToHost};
  for (auto* copy : {&in, &across, &out}) OK(hipMemcpy3D(copy));
  EXPECT(corner == 108);
  out.srcPos.x = 3;
  FAILS(hipMemcpy3D(&out), hipErrorInvalidValue);
  format.z = 8;
  FAILS(hipMalloc3DArray(&b, &format, extent, 0), hipErrorInvalidValue);
}
