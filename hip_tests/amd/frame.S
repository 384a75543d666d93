// A hand-written kernel NAME around the code in the file BODY, with one pointer argument, 768 bytes of shared memory and 16 of private memory.
#ifdef __GFX9__
#define LANES 64
#else
#define LANES 32
#endif
.text
.globl NAME
.type NAME, @function
.p2align 8
NAME:
#include BODY

.rodata
.p2align 6
.amdhsa_kernel NAME
  .amdhsa_user_sgpr_kernarg_segment_ptr 1
  .amdhsa_group_segment_fixed_size 768
#ifdef __GFX9__
  .amdhsa_accum_offset 16
#else
  .amdhsa_wavefront_size32 1
#endif
  .amdhsa_next_free_vgpr 16
  .amdhsa_next_free_sgpr 16
.end_amdhsa_kernel

#define DESCRIPTOR(name) name.kd
.amdgpu_metadata
amdhsa.version: [1, 2]
#ifndef WITHOUT_TARGET
amdhsa.target: amdgcn-amd-amdhsa--gfx1030
#endif
amdhsa.kernels:
  - .name: NAME
    .symbol: DESCRIPTOR(NAME)
    .args: [{.offset: 0, .size: 8, .value_kind: global_buffer, .address_space: global}]
    .kernarg_segment_size: 8
    .kernarg_segment_align: 8
    .group_segment_fixed_size: 768
    .private_segment_fixed_size: 16
    .wavefront_size: LANES
    .max_flat_workgroup_size: LANES
    .sgpr_count: 16
    .vgpr_count: 16
.end_amdgpu_metadata
