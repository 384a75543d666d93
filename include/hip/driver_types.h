// The types of the host API, without its functions.
#pragma once

#include <hip/detail/api/device_types.h>
#include <hip/detail/api/graph_types.h>
#include <hip/hip_common.h>
