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
    table.row("s_waitcnt", GFX9, Operation::Wait);
    table.row("s_sendmsg", ALL, Operation::SendMessage);
    table.row("s_barrier", BEFORE_GFX12, Operation::Barrier);
    table.row("s_barrier_signal", GFX12, Operation::BarrierSignal);
    table.row("s_barrier_wait", GFX12, Operation::Barrier);
    table.row("s_sleep", ALL, Operation::Sleep);
    table.row("s_sleep_var", GFX12, Operation::Sleep);
    for (mnemonic, generations) in [
        ("s_nop", ALL),
        ("v_nop", ALL),
        ("s_waitcnt", RDNA),
        ("s_waitcnt_depctr", RDNA - GFX12),
        ("s_waitcnt_vmcnt", RDNA - GFX12),
        ("s_waitcnt_lgkmcnt", RDNA - GFX12),
        ("s_waitcnt_expcnt", RDNA - GFX12),
        ("s_wait_alu", GFX12),
        ("s_wait_bvhcnt", GFX12),
        ("s_wait_dscnt", GFX12),
        ("s_wait_expcnt", GFX12),
        ("s_wait_kmcnt", GFX12),
        ("s_wait_loadcnt", GFX12),
        ("s_wait_loadcnt_dscnt", GFX12),
        ("s_wait_samplecnt", GFX12),
        ("s_prefetch_data", GFX12),
        ("s_prefetch_data_pc_rel", GFX12),
        ("s_buffer_prefetch_data", GFX12),
        ("s_prefetch_inst", GFX12),
        ("s_prefetch_inst_pc_rel", GFX12),
        ("s_clause", RDNA),
        ("s_inst_prefetch", GFX10),
        ("s_set_inst_prefetch_distance", GFX11),
        ("s_delay_alu", SINCE_GFX11),
        ("s_setprio", ALL),
        ("s_wakeup", ALL),
        ("s_version", RDNA),
        ("s_incperflevel", ALL),
        ("s_decperflevel", ALL),
        ("s_ttracedata", ALL),
        ("s_ttracedata_imm", RDNA),
        ("ds_nop", ALL),
        ("v_pipeflush", RDNA),
        ("s_icache_inv", ALL),
        ("s_dcache_inv", ALL),
        ("s_dcache_inv_vol", GFX9),
        // Scalar stores are refused, so these two have nothing to write back.
        ("s_dcache_wb", GFX9 | GFX10_1),
        ("s_dcache_wb_vol", GFX9),
        ("s_gl1_inv", RDNA - GFX12),
    ] {
        table.row(mnemonic, generations, Operation::Hint);
    }
}
