// The name of this header before ROCm 6.
#pragma once

#include <rocm-core/rocm_version.h>
