//! Images whose length the caller does not know.

use hipze_code_object::Error::Damaged;
use hipze_compiler_client::{Error, image::open_at};

#[test]
fn an_image_in_memory_cannot_lead_a_read_astray() {
    let mut image = include_bytes!("../../../hip_tests/stored/convention_1.co").to_vec();
    // SAFETY: the vector lives through the calls.
    let open = |image: &[u8]| unsafe { open_at(image.as_ptr().cast(), None) };
    assert!(open(&image).is_ok());
    // The offset of the bundle's first entry.
    image[32..40].copy_from_slice(&(1u64 << 46).to_le_bytes());
    assert!(matches!(open(&image), Err(Error::Format(Damaged(_)))));
    // SAFETY: nothing is mapped there, which the call finds out.
    assert!(unsafe { open_at(std::ptr::without_provenance(8), None) }.is_err());
}
