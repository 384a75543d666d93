//! Floats of 8 bits: the Open Compute formats of gfx12, and the FNUZ ones of gfx942.

use super::*;

#[derive(Clone, Copy)]
struct Format {
    fraction_bits: u32,
    bias: i32,
    /// The finite numbers end below this magnitude.
    end: u8,
}

const E4M3: Format = Format { fraction_bits: 3, bias: 7, end: 0x7f };
const E5M2: Format = Format { fraction_bits: 2, bias: 15, end: 0x7c };
const E4M3_FNUZ: Format = Format { bias: 8, end: 0x80, ..E4M3 };
const E5M2_FNUZ: Format = Format { bias: 16, end: 0x80, ..E5M2 };

impl Format {
    /// As if the exponent had no limit.
    fn magnitude(self, bits: u8) -> f64 {
        let (exponent, fraction) = (i32::from(bits >> self.fraction_bits), bits % (1 << self.fraction_bits));
        let significand = f64::from(fraction) / f64::from(1 << self.fraction_bits) + f64::from(exponent.min(1));
        significand * power_of_two(exponent.max(1) - self.bias)
    }

    fn value(self, bits: u8) -> f32 {
        let magnitude = match bits & 0x7f {
            _ if bits == 0x80 && self.end == 0x80 => f32::NAN,
            0x7c if self.end == 0x7c => f32::INFINITY,
            magnitude if magnitude >= self.end => f32::NAN,
            magnitude => self.magnitude(magnitude) as f32,
        };
        if bits < 0x80 { magnitude } else { -magnitude }
    }

    /// Ties go to even, and an overflow gives the pattern after the largest number.
    fn nearest(self, value: f32) -> u8 {
        let rounds_down = |&bits: &u8| {
            let middle = (self.magnitude(bits) + self.magnitude(bits + 1)) / 2.0;
            value.wide().abs() < middle || (value.wide().abs() == middle && bits % 2 == 0)
        };
        match (0..self.end).find(rounds_down).unwrap_or(self.end) {
            bits @ (0 | 0x80) if self.end == 0x80 => bits,
            bits => bits | u8::from(value.is_sign_negative()) << 7,
        }
    }

    /// The manuals do not say which NaN comes out where there are several.
    fn pair(self, a: f32, b: f32) -> Option<u16> {
        (self.end == 0x80 || !(a.is_nan() || b.is_nan())).then(|| u16::from_le_bytes([a, b].map(|it| self.nearest(it))))
    }
}

pub fn add(all: &mut References) {
    all.only_in(Generations::GFX12, |all| {
        let formats = [("fp8", E4M3), ("bf8", E5M2)];
        for (name, format) in formats {
            conversions(all, name, format, "byte_sel:", "op_sel:[1,0]");
            for (other_name, other) in formats {
                all.add(&format!("v_dot4_f32_{name}_{other_name}"), move |a, b, c| dot([format, other], [a, b], c));
            }
        }
        all.add("v_dot4_f32_fp8_bf8 neg_lo:[0,0,1]", |a, b, c: f32| dot([E4M3, E5M2], [a, b], -c));
    });
    all.only_in(Generations::GFX942, |all| {
        conversions(all, "fp8", E4M3_FNUZ, "src0_sel:BYTE_", "src0_sel:WORD_1");
        conversions(all, "bf8", E5M2_FNUZ, "src0_sel:BYTE_", "src0_sel:WORD_1");
    });
}

/// The two modifiers pick a byte of the source, and its high half.
fn conversions(all: &mut References, name: &str, format: Format, of_byte: &str, of_high_half: &str) {
    let widen_pair = move |a: u16| a.to_le_bytes().map(|it| format.value(it));
    all.add(&format!("v_cvt_f32_{name}"), move |a: u32| format.value(a as u8));
    for byte in 1..4 {
        all.add(&format!("v_cvt_f32_{name} {of_byte}{byte}"), move |a: u32| format.value(a.to_le_bytes()[byte]));
    }
    all.add(&format!("v_cvt_pk_f32_{name}"), widen_pair);
    all.add(&format!("v_cvt_pk_f32_{name} {of_high_half}"), move |High(a)| widen_pair(a));
    all.add(&format!("v_cvt_pk_{name}_f32"), move |a, b| format.pair(a, b));
    all.add(&format!("v_cvt_pk_{name}_f32 op_sel:[0,0,1]"), move |a, b| High(format.pair(a, b)));
}

/// The products are exact, and there is room for a rounding of each sum.
fn dot(formats: [Format; 2], words: [u32; 2], c: f32) -> Near<f32> {
    let [a, b] = [0, 1].map(|number| words[number].to_le_bytes().map(|it| formats[number].value(it).wide()));
    let add = |(sum, tolerance), (a, b)| (sum + a * b, tolerance + 0.51 * f32::ulp(sum + a * b));
    let (sum, tolerance): (f64, f64) = a.into_iter().zip(b).fold((c.wide(), 0.0), add);
    Near::within(sum, if sum.is_finite() { tolerance } else { 0.0 })
}
