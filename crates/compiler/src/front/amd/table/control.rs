//! Branches, waits, barriers and hints. The target's memory model adds the parts of fences.

use super::*;

pub fn add_rows(table: &mut Table) {
    let branch_if = |flag, is_zero| Control::BranchIf { flag, is_zero };
    for (mnemonic, control) in [
        ("s_endpgm", Control::EndProgram),
        ("s_trap", Control::Trap),
        ("s_branch", Control::Branch),
        ("s_setpc_b64", Control::SetPc),
        ("s_swappc_b64", Control::SwapPc),
        ("s_cbranch_scc0", branch_if(Flag::Scc, true)),
        ("s_cbranch_scc1", branch_if(Flag::Scc, false)),
        ("s_cbranch_vccz", branch_if(Flag::Vcc, true)),
        ("s_cbranch_vccnz", branch_if(Flag::Vcc, false)),
        ("s_cbranch_execz", branch_if(Flag::Exec, true)),
        ("s_cbranch_execnz", branch_if(Flag::Exec, false)),
    ] {
        table.row(mnemonic, ALL, Operation::Control(control));
    }
    table.row("s_sendmsg", ALL, Operation::SendMessage);
    table.row("s_barrier", ALL, Operation::Barrier);
    table.row("s_sleep", ALL, Operation::Sleep);
    for (mnemonic, generations) in [
        ("s_nop", ALL),
        ("v_nop", ALL),
        ("s_waitcnt", ALL),
        ("s_waitcnt_depctr", ALL),
        ("s_waitcnt_vmcnt", ALL),
        ("s_waitcnt_lgkmcnt", ALL),
        ("s_waitcnt_expcnt", ALL),
        ("s_clause", ALL),
        ("s_inst_prefetch", GFX10),
        ("s_set_inst_prefetch_distance", GFX11),
        ("s_delay_alu", GFX11),
        ("s_setprio", ALL),
        ("s_dcache_inv", ALL),
        ("s_gl1_inv", ALL),
    ] {
        table.row(mnemonic, generations, Operation::Hint);
    }
}
