// The device library. The build turns it into bitcode inside hipze-compile, which links in what a module calls.
// It is compiled without contraction, so each operation here rounds once.
#include <hip/detail/device/ockl.h>

#define EXPORT extern "C" __device__
#define GLOBAL __attribute__((address_space(1)))
#define PRIVATE __attribute__((opencl_private))

using u8 = unsigned char;
using u32 = unsigned;
using u64 = unsigned long;

#include "table.h"

#include "amd_lanes.h"
#include "amd_scalar.h"
#include "groups.h"
#include "heap.h"
#include "maths.h"
#include "printed.h"
#include "records.h"
#include "rounded.h"
#include "special.h"
#include "strings.h"
#include "wide_accesses.h"

#include "amd_hostcall.h"
#include "amd_imports.h"
#include "amd_instructions.h"
#include "amd_textures.h"

#include "amd_division.h"
#include "amd_fp8.h"
