// gfx11's WMMA built-ins for a warp of 32: D = A B + C, with matrices of 16 by 16.
//
// Lanes `n` and `n + 16` both hold row `n` of A and column `n` of B. Element `i` of a lane's C and D is in the row
// `2 * i + lane / 16` and the column `lane % 16`.
#pragma once

namespace {

template <class Element, int count> using Vector = Element __attribute__((ext_vector_type(count)));

// Calls `add(i, word of A, word of B)` for each word along the row and the column of each element.
template <class Row, class Add> HIPZE_DEVICE void for_each_pair(Row a, Row b, Add add) {
  constexpr int count = sizeof(Row) / 4;
  const auto row = __builtin_bit_cast(Vector<u32, count>, a), column = __builtin_bit_cast(Vector<u32, count>, b);
#pragma unroll
  for (int i = 0; i < 8; i++) {
#pragma unroll
    for (int k = 0; k < count; k++) add(i, __hipze_shuffle(row[k], 2 * i + __hipze_lane() / 16), column[k]);
  }
}

// `Element` is `_Float16` or `__bf16`.
template <class Element> HIPZE_DEVICE float widened(unsigned short bits) { return __builtin_bit_cast(Element, bits); }

template <class Element, class Row> HIPZE_DEVICE Vector<float, 8> real_product(Row a, Row b, Vector<float, 8> sums) {
  for_each_pair(a, b, [&](int i, u32 x, u32 y) {
    sums[i] = __builtin_fmaf(widened<Element>(x), widened<Element>(y), sums[i]);
    sums[i] = __builtin_fmaf(widened<Element>(x >> 16), widened<Element>(y >> 16), sums[i]);
  });
  return sums;
}

// C and D are in one half of each register, and the other half stays.
template <class Element, class Row> HIPZE_DEVICE Row narrow_product(Row a, Row b, Row c, bool is_high) {
  auto halves = __builtin_bit_cast(Vector<unsigned short, 16>, c);
  Vector<float, 8> sums;
#pragma unroll
  for (int i = 0; i < 8; i++) sums[i] = widened<Element>(halves[2 * i + is_high]);
  sums = real_product<Element>(a, b, sums);
#pragma unroll
  for (int i = 0; i < 8; i++) halves[2 * i + is_high] = __builtin_bit_cast(unsigned short, Element(sums[i]));
  return __builtin_bit_cast(Row, halves);
}

template <u32 bits, class Row>
HIPZE_DEVICE Vector<int, 8> integer_product(bool a_is_signed, Row a, bool b_is_signed, Row b, Vector<int, 8> c, bool saturate) {
  Vector<int, 8> sums = 0;
  for_each_pair(a, b, [&](int i, int x, int y) { sums[i] = packed_dot<bits, int>(x, y, sums[i], false, a_is_signed, b_is_signed); });
  return saturate ? __builtin_elementwise_add_sat(sums, c) : Vector<int, 8>(Vector<u32, 8>(sums) + Vector<u32, 8>(c));
}

}  // namespace

#define REAL_PRODUCTS(name, Element, Row)                                                                           \
  EXPORT_INLINE Vector<float, 8> __hipze_import_wmma_f32_16x16x16_##name(Row a, Row b, Vector<float, 8> c) {        \
    return real_product<Element>(a, b, c);                                                                          \
  }                                                                                                                 \
  EXPORT_INLINE Row __hipze_import_wmma_##name##_16x16x16_##name(Row a, Row b, Row c, bool is_high) {               \
    return narrow_product<Element>(a, b, c, is_high);                                                               \
  }
using Halves = Vector<_Float16, 16>;
using Shorts = Vector<short, 16>;
REAL_PRODUCTS(f16, _Float16, Halves) REAL_PRODUCTS(bf16, __bf16, Shorts)

#define INTEGER_PRODUCT(bits)                                                                                       \
  EXPORT_INLINE Vector<int, 8> __hipze_import_wmma_i32_16x16x16_iu##bits(                                           \
      bool a_is_signed, Vector<int, bits / 2> a, bool b_is_signed, Vector<int, bits / 2> b, Vector<int, 8> c, bool saturate) { \
    return integer_product<bits>(a_is_signed, a, b_is_signed, b, c, saturate);                                      \
  }
INTEGER_PRODUCT(8) INTEGER_PRODUCT(4)
