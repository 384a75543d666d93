//! A kernel that loads a [`Wave`], runs one of several pieces of assembly, and stores what that may have changed.

use std::mem::offset_of;

use anyhow::{Result, ensure};
use hipze_code_object::{
    convention::Rows,
    cpu_abi::{
        ARGUMENT_ALIGN, GroupShape, Launch, Processor, RUN_SYMBOL, Run, STATE_ALIGN, STATE_BYTES_SYMBOL, Site,
        StateBytes,
    },
    manifest::{self, Hidden},
    module,
    variant::Variant,
};
use hipze_compiler::front::amd::target::Target;
use hipze_compiler_client::compiler::Job;
use libloading::Library;

use crate::{
    case::mask,
    support::{KERNEL, Workspace},
    wave::*,
};

const GROUP_SIZE: [u32; 3] = [LANES as u32, 1, 1];
/// The kernel's own 256 bytes of shared memory follow its state.
const SHARED_BYTES: usize = 256;

#[repr(C, align(256))]
struct Memory<const BYTES: usize>([u8; BYTES]);

const _: () = assert!(align_of::<Memory<1>>() >= STATE_ALIGN);

pub struct Kernel {
    run: Run,
    manifest: manifest::Kernel,
    own_state_bytes: usize,
    state: Box<Memory<{ 1 << 16 }>>,
    _library: Library,
    /// The loader would take another library at the same path for this one.
    _workspace: Workspace,
}

fn body(target: &Target, cases: &[String]) -> String {
    let (destination, spare) = (mask(target, DESTINATION), mask(target, 30));
    let scalar = |register| offset_of!(Wave, scalars) + (register - FIRST) * 4;
    let vector = |register| offset_of!(Wave, vectors) + (register - FIRST) * 4 * LANES;
    let mut lines = vec![
        ".amdhsa_float_denorm_mode_32 3".into(),
        "v_lshlrev_b32 v0, 2, v0".into(),
        "v_mov_b32 v1, 0\ns_mov_b32 exec_hi, 0".into(),
        format!("s_load_dwordx16 s[{FIRST}:{}], s[4:5], {}", FIRST + 15, scalar(FIRST)),
    ];
    lines.extend(
        (FIRST..DESTINATION + 2).map(|it| format!("global_load_dword v{it}, v0, s[4:5] offset:{}", vector(it))),
    );
    lines.push(format!(
        "s_waitcnt vmcnt(0) lgkmcnt(0)\ns_mov_b32 vcc_lo, s{VCC}\ns_mov_b64 exec, s[{EXEC}:{}]",
        EXEC + 1
    ));
    for (index, case) in cases.iter().enumerate() {
        lines.push(format!(
            "s_cmp_eq_u32 s{CASE}, {index}
            s_cbranch_scc0 .Lafter{index}
            s_bitcmp1_b32 s{SCC}, 0
            {case}
            s_cselect_b32 s{SCC}, 1, 0
            s_branch .Lstore
            .Lafter{index}:"
        ));
    }
    lines.push(format!(
        ".Lstore:
        s_mov_b32 s{VCC}, vcc_lo
        s_mov_b64 s[{EXEC}:{}], exec
        v_mov_b32 v1, 1
        s_mov_b32 exec_lo, -1
        s_mov_b32 exec_hi, 0
        v_cmp_eq_u32 {spare}, 1, v1
        s_mov_b32 s{EXEC_BY_LANE}, s30
        v_cndmask_b32 v1, 0, 1, {destination}
        v_cmp_eq_u32 {spare}, 1, v1
        s_mov_b32 s{DESTINATION_BY_LANE}, s30
        v_mov_b32 v2, 0",
        EXEC + 1
    ));
    for it in DESTINATION..DESTINATION + 2 {
        lines.push(format!("global_store_dword v0, v{it}, s[6:7] offset:{}", vector(it)));
    }
    for it in DESTINATION..CASE {
        lines.push(format!("v_mov_b32 v1, s{it}\nglobal_store_dword v2, v1, s[6:7] offset:{}", scalar(it)));
    }
    lines.join("\n")
}

impl Kernel {
    pub fn compile(target: &Target, cases: &[String], is_exact: bool) -> Result<Self> {
        let workspace = Workspace::new()?;
        let variant = Variant { rows: Rows::One, pointer_align: 16, is_exact, ..Variant::GENERAL };
        let code_object = workspace.assemble(target.processor, &body(target, cases))?;
        let spirv = workspace.compile(&Job::Lower { kernel: KERNEL.into(), variant }, &code_object)?;
        let job = Job::Cpu {
            kernel: KERNEL.into(),
            sub_group_size: LANES as u32,
            shape: GroupShape::WholeRows,
            checks: Default::default(),
            processor: Processor::here(),
        };
        workspace.sh.write_file("k.so", workspace.compile(&job, &spirv)?)?;
        let manifest = module::open(&spirv)?.manifest.kernels.remove(0);
        // SAFETY: the compiler made this library, which exports both functions with these types.
        let (library, run, own_state_bytes) = unsafe {
            let library = Library::new(workspace.sh.current_dir().join("k.so"))?;
            let run = *library.get::<Run>(RUN_SYMBOL.to_bytes_with_nul())?;
            let bytes = library.get::<StateBytes>(STATE_BYTES_SYMBOL.to_bytes_with_nul())?(LANES as u32);
            (library, run, bytes as usize)
        };
        let state = Box::new(Memory([0; _]));
        ensure!(own_state_bytes + SHARED_BYTES <= state.0.len(), "the kernel needs {own_state_bytes} bytes");
        Ok(Self { run, manifest, own_state_bytes, state, _library: library, _workspace: workspace })
    }

    /// The registers after a case has run on these.
    pub fn run(&mut self, case: usize, before: &Wave) -> Wave {
        let (mut input, mut output) = (*before, *before);
        *input.scalar(CASE) = case as u32;
        let mut arguments = Memory([0; 256]);
        let mut put = |offset: u32, bytes: &[u8]| arguments.0[offset as usize..][..bytes.len()].copy_from_slice(bytes);
        put(0, [&raw const input as usize, &raw mut output as usize].map(usize::to_ne_bytes).as_flattened());
        for hidden in self.manifest.hidden.iter().filter(|hidden| hidden.kind == Hidden::BlockDim) {
            put(hidden.offset, GROUP_SIZE.map(u32::to_ne_bytes).as_flattened());
        }
        put(self.manifest.block_bytes.next_multiple_of(ARGUMENT_ALIGN as u32), &self.own_state_bytes.to_ne_bytes());
        let launch = Launch {
            arguments: arguments.0.as_ptr(),
            group_count: [1; 3],
            group_size: GROUP_SIZE,
            clock,
            check: allow_access,
            state_bytes: self.own_state_bytes + SHARED_BYTES,
            local_bytes: SHARED_BYTES,
        };
        // SAFETY: the arguments and the state are as `cpu_abi` has them, and the kernel touches only the two waves.
        let has_ended = unsafe { (self.run)(&launch, &[0; 3], self.state.0.as_mut_ptr(), false) };
        assert!(has_ended, "the kernel waits");
        output
    }
}

extern "C" fn clock() -> u64 {
    0
}

extern "C" fn allow_access(_: &Launch, _: &[u32; 3], _: usize, _: &Site, _: u32, _: usize, _: usize) -> bool {
    true
}
