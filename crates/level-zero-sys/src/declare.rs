//! The macros behind the declarations. Each also lists what it declares, so that a test can hold it against C.

/// A structure as Rust lays it out.
#[derive(Debug)]
pub struct Layout {
    pub name: &'static str,
    pub size: usize,
    /// Name, offset and size.
    pub fields: &'static [(&'static str, usize, usize)],
}

macro_rules! handles {
    ($($name:ident => $target:ident,)*) => {$(
        #[repr(C)]
        pub struct $target([u8; 0]);
        pub type $name = *mut $target;
    )*};
}

macro_rules! structures {
    ($list:ident; $(
        $(#[$doc:meta])*
        $name:ident $(= $stype:ident)? { $($(#[$field_doc:meta])* $field:ident: $type:ty),* $(,)? }
    )*) => {
        $(
            $(#[$doc])*
            #[repr(C)]
            #[derive(Clone, Copy, Debug)]
            pub struct $name { $($(#[$field_doc])* pub $field: $type),* }

            impl Default for $name {
                fn default() -> Self {
                    // SAFETY: the fields are numbers, raw pointers and aggregates of those, so zeros are valid.
                    let zeros = unsafe { std::mem::zeroed::<Self>() };
                    Self { $(stype: $stype,)? ..zeros }
                }
            }
        )*

        /// Every structure of this module.
        pub const $list: &[crate::Layout] = &[$(crate::Layout {
            name: stringify!($name),
            size: size_of::<$name>(),
            fields: &[$((stringify!($field), std::mem::offset_of!($name, $field), size_of::<$type>())),*],
        }),*];
    };
}

macro_rules! enumerations {
    ($list:ident; $($(#[$doc:meta])* $type:ident { $($(#[$value_doc:meta])* $name:ident = $value:expr,)* })*) => {
        $(
            $(#[$doc])*
            pub type $type = u32;
            $($(#[$value_doc])* pub const $name: $type = $value;)*
        )*

        /// Every enumerator of this module, by name.
        pub const $list: &[(&str, u32)] = &[$($((stringify!($name), $name),)*)*];
    };
}

/// Each flag is also a constant of the module, so that code names it as C does.
macro_rules! flags {
    ($list:ident; $($type:ident { $($name:ident = $value:expr,)* })*) => {
        $(
            bitflags::bitflags! {
                #[repr(transparent)]
                #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
                pub struct $type: u32 { $(const $name = $value;)* }
            }
            $(pub const $name: $type = $type::$name;)*

            impl $type {
                /// These flags if `condition` is true, and otherwise none.
                pub const fn only_if(self, condition: bool) -> Self {
                    if condition { self } else { Self::empty() }
                }
            }
        )*

        /// Every flag of this module, by name.
        pub const $list: &[(&str, u32)] = &[$($((stringify!($name), $name.bits()),)*)*];
    };
}

macro_rules! extension_names {
    ($($(#[$doc:meta])* $name:ident = $value:literal,)*) => {
        $($(#[$doc])* pub const $name: &std::ffi::CStr = $value;)*

        /// Every extension name of this module, by the name of its constant.
        pub const EXTENSION_NAMES: &[(&str, &std::ffi::CStr)] = &[$((stringify!($name), $name)),*];
    };
}

/// Declares a table of optional functions, each with a method of the same name that calls it.
macro_rules! function_table {
    ($(#[$table_doc:meta])* $table:ident; $($(#[$doc:meta])* $name:ident($($parameter:ident: $type:ty),*);)*) => {
        $(#[$table_doc])*
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $table {
            $($(#[$doc])* pub $name: Option<unsafe extern "C" fn($($parameter: $type),*) -> ze_result_t>,)*
        }

        #[allow(clippy::too_many_arguments)]
        impl $table {
            $(
                /// Returns `ZE_RESULT_ERROR_UNSUPPORTED_FEATURE` where the function is missing.
                ///
                /// # Safety
                /// The arguments must meet the function's specification.
                #[inline]
                pub unsafe fn $name(&self, $($parameter: $type),*) -> ze_result_t {
                    match self.$name {
                        // SAFETY: the caller's contract.
                        Some(function) => unsafe { function($($parameter),*) },
                        None => ZE_RESULT_ERROR_UNSUPPORTED_FEATURE,
                    }
                }
            )*

            /// The address of the function of this name, if the table has it.
            pub fn address(&self, name: &str) -> Option<usize> {
                match name {
                    $(stringify!($name) => self.$name.map(|function| function as usize),)*
                    _ => None,
                }
            }

            /// # Safety
            /// For each name, `find` must give null or the address of that function, valid for good.
            #[allow(clippy::missing_transmute_annotations)]
            unsafe fn from_addresses(mut find: impl FnMut(&'static str) -> *mut c_void) -> Self {
                // SAFETY: an optional function pointer is null or an address, and the caller vouches for its type.
                unsafe { Self { $($name: std::mem::transmute(find(stringify!($name))),)* } }
            }
        }
    };
}
