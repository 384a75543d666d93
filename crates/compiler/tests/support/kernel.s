; The frame of a test's kernel. It has two pointer arguments, 256 bytes of shared memory and 64 of private memory.
; The body starts with the pointers in s[4:5] and s[6:7], the block's index in s2, and the thread's in v0.
.text
.globl k
.type k, @function
.p2align 8
k:
  s_load_dwordx4 s[4:7], s[0:1], 0
  s_waitcnt lgkmcnt(0)
BODY
  s_endpgm
; A body that sets this symbol gets no size, as in hand-written code.
.ifndef HAND_WRITTEN
.size k, . - k
.endif

.rodata
.p2align 6
.amdhsa_kernel k
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_group_segment_fixed_size 256
  .amdhsa_next_free_vgpr 64
  .amdhsa_next_free_sgpr 64
DIRECTIVES
.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.target: amdgcn-amd-amdhsa--PROCESSOR
amdhsa.kernels:
  - .name: k
    .symbol: k.kd
    .args:
      - {.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}
      - {.offset: 8, .size: 8, .value_kind: global_buffer, .address_space: global}
    .kernarg_segment_size: 16
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 256
    .private_segment_fixed_size: 64
    .wavefront_size: LANES
    .max_flat_workgroup_size: 1024
    .sgpr_count: 64
    .vgpr_count: 64
.end_amdgpu_metadata
