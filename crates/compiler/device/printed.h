// The number of characters that the host will make of a printf, which is its result. src/module/printf.rs is the model.
#pragma once

namespace {

struct Specification {
  u64 value = 0;
  int width = 0, precision = -1, bits = 32;
  bool shows_sign = false, is_alternate = false;
  char letter = 0;

  HIPZE_DEVICE int text_length(bool is_given) const {
    if (is_given) return precision >= 0 && u64(precision) < value ? precision : value;
    int length = 0;
    while (value && length != precision && ((const char*)value)[length]) length++;
    return length;
  }
};

// What is left of a format and its arguments. Pointers that move would take Intel's compiler a minute to analyse.
struct Remainder {
  const char* text;
  const u64* arguments;
  u32 count;
  u32 at = 0, taken = 0;

  // Takes a conversion, or else one character, which is printed as it stands.
  HIPZE_DEVICE bool take(Specification& it) {
    if (text[at++] != '%') return false;
    const u32 start = at;
    for (; is_in<'-', '+', ' ', '#', '0'>(text[at]); at++)
      it.shows_sign |= text[at] == '+' || text[at] == ' ', it.is_alternate |= text[at] == '#';
    bool is_whole = take_number(it.width);
    it.width = __builtin_abs(it.width);
    if (text[at] == '.') at++, is_whole &= take_number(it.precision);
    for (; is_in<'h', 'l', 'j', 'z', 't', 'L', 'q'>(text[at]); at++)
      it.bits = text[at] == 'h' && it.bits > 8 ? it.bits / 2 : 64;
    it.letter = text[at++];
    const bool is_known = is_in<'d', 'i', 'o', 'u', 'c', 'p', 's', 'n'>(it.letter) || is_in<'x', 'a', 'e', 'f', 'g'>(it.letter | 0x20);
    is_whole &= it.letter == '%' || (is_known && take_argument(it.value));
    if (!is_whole) at = start;
    return is_whole;
  }

 private:
  // A string would be a variable, whose users are all copied into the kernel.
  template <char... letters> static HIPZE_DEVICE bool is_in(char letter) { return (... || (letter == letters)); }

  HIPZE_DEVICE bool take_argument(u64& value) { return taken < count && (value = arguments[taken++], true); }

  HIPZE_DEVICE bool take_number(int& number) {
    const auto cut = [](int x) { return x > 1 << 26 ? 1 << 26 : x < -(1 << 26) ? -(1 << 26) : x; };
    u64 given = 0;
    const bool is_star = text[at] == '*', is_there = !is_star || take_argument(given);
    at += is_star;
    for (number = cut(given); !is_star && text[at] >= '0' && text[at] <= '9'; at++) number = cut(number * 10 + (text[at] - '0'));
    return is_there;
  }
};

HIPZE_DEVICE int larger(int a, int b) { return a < b ? b : a; }

HIPZE_DEVICE int digit_count(u64 value, u32 base) {
  int count = 0;
  for (; value; value /= base) count++;
  return count;
}

// A finite double's exact decimal digits, from the last one up.
class Decimal {
 public:
  HIPZE_DEVICE explicit Decimal(u64 bits) {
    const int field = bits >> 52 & 0x7ff;
    const int power = larger(field, 1) - 1075;
    for (u64 rest = (bits << 12 >> 12) | u64(field != 0) << 52; rest; rest /= LIMB) limbs[count++] = rest % LIMB;
    if (!count) return;
    // Dividing by 2 is multiplying by 5 and moving the point.
    point = larger(-power, 0);
    for (int left = __builtin_abs(power); left;) {
      u64 factor = 1, carry = 0;
      for (; left && factor < LIMB / 5; left--) factor *= power < 0 ? 5 : 2;
      for (int i = 0; i < count || carry; i++, carry /= LIMB) {
        carry += i < count ? limbs[i] * factor : 0;
        limbs[i] = carry % LIMB;
        count = larger(count, i + 1);
      }
    }
  }

  // The power of ten of the first digit.
  HIPZE_DEVICE int exponent() const { return count ? 9 * (count - 1) + digit_count(limbs[count - 1], 10) - 1 - point : 0; }

  // The powers of ten of the first and of the last digit that is not zero, after rounding to a multiple of 10^`least`.
  struct Span {
    int first, last;
  };
  HIPZE_DEVICE Span rounded(int least) const {
    const int first = exponent();
    bool is_inexact = false, carry = false;
    int last = first + 1, half = 0;
    for (int power = -point; power <= first; power++) {
      u32 limb = count ? limbs[(power + point) / 9] : 0;
      for (int skip = (power + point) % 9; skip; skip--) limb /= 10;
      const int digit = limb % 10;
      if (power < least) {
        is_inexact |= half != 0;
        half = digit;
        continue;
      }
      if (power == least) carry = half > 5 || (half == 5 && (is_inexact || digit % 2));
      if ((digit + carry) % 10 && last > power) last = power;
      carry &= digit == 9;
    }
    return {first + carry, count ? last : 0};
  }

 private:
  static constexpr u32 LIMB = 1000000000;
  // The longest has 767 digits.
  u32 limbs[86];
  int count = 0, point = 0;
};

// Without the sign and the padding.
HIPZE_DEVICE int float_length(const Specification& it, u64 bits) {
  const int field = bits >> 52 & 0x7ff;
  if (field == 0x7ff) return 3;
  const auto with_fraction = [&](int length, int digits) { return length + (digits || it.is_alternate) + digits; };
  const char style = it.letter | 0x20;
  if (style == 'a') {
    const int power = bits << 1 ? larger(field, 1) - 1023 : 0, needed = 13 - __builtin_ctzl(bits | 1ul << 52) / 4;
    return with_fraction(5 + larger(digit_count(__builtin_abs(power), 10), 1), it.precision < 0 ? needed : it.precision);
  }
  const Decimal number(bits);
  const int asked = it.precision < 0 ? 6 : it.precision, after_first = style == 'g' ? larger(asked - 1, 0) : asked;
  const auto [first, last] = number.rounded((style == 'f' ? 0 : number.exponent()) - after_first);
  const bool is_plain = style == 'f' || (style == 'g' && first >= -4 && first <= after_first);
  const int unit = is_plain ? 0 : first;
  const int digits = style != 'g' ? asked : larger(unit - (it.is_alternate ? first - after_first : last), 0);
  return with_fraction(is_plain ? larger(first, 0) + 1 : 5 + (__builtin_abs(first) > 99), digits);
}

HIPZE_DEVICE int integer_length(const Specification& it, u64 value) {
  const bool is_pointer = it.letter == 'p', is_signed = it.letter == 'd' || it.letter == 'i';
  if (is_pointer && !value) return 5;
  const int unused_bits = is_pointer ? 0 : 64 - it.bits;
  const bool is_negative = is_signed && long(value << unused_bits) < 0;
  const u64 magnitude = (is_negative ? 0 - value : value) << unused_bits >> unused_bits;
  const u32 base = it.letter == 'o' ? 8 : is_signed || it.letter == 'u' ? 10 : 16;
  const int digits = digit_count(magnitude, base) + (base == 8 && it.is_alternate);
  const bool has_prefix = base == 16 && magnitude && (is_pointer || it.is_alternate);
  const bool has_sign = is_negative || (it.shows_sign && (is_signed || is_pointer));
  return has_sign + 2 * has_prefix + larger(digits, it.precision < 0 ? 1 : it.precision);
}

// With `has_lengths`, the argument of a `%s` is the length of its text.
__device__ __attribute__((noinline)) int printed_length(const char* format, const u64* arguments, u32 count, bool has_lengths) {
  int total = 0;
  for (Remainder rest{format, arguments, count}; format[rest.at];) {
    Specification it;
    if (!rest.take(it) || it.letter == '%') {
      total++;
      continue;
    }
    const char style = it.letter | 0x20;
    const bool is_float = style == 'a' || (style >= 'e' && style <= 'g');
    const int length = is_float           ? (it.shows_sign || long(it.value) < 0) + float_length(it, it.value)
                       : it.letter == 's' ? it.text_length(has_lengths)
                       : it.letter == 'c' ? 1
                                          : integer_length(it, it.value);
    total += it.letter == 'n' ? 0 : larger(length, it.width);
  }
  return total;
}

}  // namespace
