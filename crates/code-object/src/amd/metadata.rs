//! The MessagePack notes that describe a code object's kernels.

use serde::Deserialize;

use crate::{
    Result,
    convention::MAX_DIRECT_BLOCK_BYTES,
    error::damaged,
    limits,
    manifest::{Argument, Hidden, HiddenArgument, Kernel},
};

#[derive(Deserialize)]
struct Note {
    /// Hand-written assembly may leave it out.
    #[serde(rename = "amdhsa.target")]
    target: Option<String>,
    #[serde(rename = "amdhsa.kernels", default)]
    kernels: Vec<KernelInfo>,
}

#[derive(Clone, Debug, Deserialize)]
pub struct KernelInfo {
    #[serde(rename = ".name")]
    pub name: String,
    /// The name of its descriptor.
    #[serde(rename = ".symbol")]
    pub symbol: String,
    #[serde(rename = ".kind", default)]
    pub kind: String,
    #[serde(rename = ".args", default)]
    pub arguments: Vec<ArgumentInfo>,
    #[serde(rename = ".kernarg_segment_size")]
    pub argument_bytes: u32,
    #[serde(rename = ".group_segment_fixed_size")]
    pub shared_bytes: u32,
    #[serde(rename = ".private_segment_fixed_size")]
    pub private_bytes: u32,
    #[serde(rename = ".uses_dynamic_stack", default)]
    pub uses_dynamic_stack: bool,
    #[serde(rename = ".max_flat_workgroup_size")]
    pub max_block_threads: u32,
    #[serde(rename = ".wavefront_size")]
    pub wavefront_size: u32,
}

#[derive(Clone, Debug, Deserialize)]
pub struct ArgumentInfo {
    #[serde(rename = ".offset")]
    pub offset: u32,
    #[serde(rename = ".size")]
    pub size: u32,
    /// Such as `by_value` or `hidden_block_count_x`.
    #[serde(rename = ".value_kind")]
    pub kind: String,
}

impl ArgumentInfo {
    pub fn is_pointer(&self) -> bool {
        self.kind == "global_buffer" && self.size == 8
    }
}

/// The processor and the kernels of one note.
pub(super) fn parse(note: &[u8]) -> Result<(Option<String>, Vec<KernelInfo>)> {
    let mut reader = rmp_serde::Deserializer::from_read_ref(note);
    reader.set_max_depth(limits::METADATA_NESTING.most as usize);
    let note =
        Note::deserialize(&mut reader).map_err(|error| damaged(format!("its metadata is unreadable: {error}")))?;
    for kernel in &note.kernels {
        let fits = |argument: &ArgumentInfo| argument.offset.saturating_add(argument.size) <= kernel.argument_bytes;
        limits::ARGUMENT_BYTES.check(kernel.argument_bytes.into())?;
        if ![32, 64].contains(&kernel.wavefront_size) {
            return Err(damaged(format!("kernel {} has waves of {}", kernel.name, kernel.wavefront_size)));
        }
        if !kernel.arguments.iter().all(fits) {
            return Err(damaged(format!("the arguments of kernel {} do not fit their segment", kernel.name)));
        }
    }
    let processor = |target: String| {
        let from_name = target.find("gfx").map_or(target.as_str(), |start| &target[start..]);
        from_name.split(':').next().unwrap_or_default().into()
    };
    Ok((note.target.map(processor), note.kernels))
}

impl KernelInfo {
    /// The end of the source's own arguments.
    pub fn explicit_bytes(&self) -> u32 {
        self.explicit().map(|argument| argument.offset + argument.size).max().unwrap_or(0)
    }

    fn explicit(&self) -> impl Iterator<Item = &ArgumentInfo> {
        self.arguments.iter().filter(|argument| !argument.kind.starts_with("hidden_"))
    }

    /// How the translated kernel is launched. It computes AMD's hidden arguments from ours.
    pub fn layout(&self) -> Kernel {
        let mut end = self.explicit_bytes().next_multiple_of(8);
        let hidden = [Hidden::Segment, Hidden::BlockDim, Hidden::DynamicSharedBytes, Hidden::GridSync].map(|kind| {
            end += kind.size();
            HiddenArgument { kind, offset: end - kind.size() }
        });
        Kernel {
            name: self.name.clone(),
            arguments: self.explicit().map(|&ArgumentInfo { offset, size, .. }| Argument { offset, size }).collect(),
            pointers: (0..).zip(self.explicit()).filter_map(|(index, it)| it.is_pointer().then_some(index)).collect(),
            hidden: hidden.into(),
            block_bytes: end,
            spilled: end > MAX_DIRECT_BLOCK_BYTES,
            dynamic_shared: true,
            linear: true,
            translated: true,
            has_short_grid: false,
            paired: self.wavefront_size == 64,
            static_shared_bytes: self.shared_bytes,
            private_bytes: self.private_bytes,
            max_block_threads: Some(self.max_block_threads),
            uses: crate::manifest::Uses { stack: self.uses_dynamic_stack, ..Default::default() },
        }
    }
}
