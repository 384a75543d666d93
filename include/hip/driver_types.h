// The types of the host API, without its functions.
#pragma once

#include <hip/detail/hide_macros.h>

#include <hip/detail/api/device_types.h>
#include <hip/detail/api/graph_types.h>
#include <hip/hip_common.h>

#include <hip/detail/restore_macros.h>
