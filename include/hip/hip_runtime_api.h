// HIP's host API, for C and C++. docs/api.md lists what the library implements.
#pragma once
// AMD's include guard, which libraries test.
#define HIP_INCLUDE_HIP_HIP_RUNTIME_API_H

#include <hip/detail/hide_macros.h>

#include <hip/channel_descriptor.h>
#include <hip/detail/api/array.h>
#include <hip/detail/api/context.h>
#include <hip/detail/api/copy.h>
#include <hip/detail/api/device.h>
#include <hip/detail/api/error.h>
#include <hip/detail/api/event.h>
#include <hip/detail/api/external.h>
#include <hip/detail/api/graph.h>
#include <hip/detail/api/launch.h>
#include <hip/detail/api/memory.h>
#include <hip/detail/api/module.h>
#include <hip/detail/api/pool.h>
#include <hip/detail/api/stream.h>
#include <hip/detail/api/texture.h>
#include <hip/detail/api/virtual_memory.h>
#include <hip/driver_types.h>
#include <hip/hip_version.h>

// This may rename the functions above, so it follows them and precedes their overloads.
#include <hip/detail/api/per_thread.h>

#ifdef __cplusplus
#include <hip/detail/api/overloads.h>
#endif

// Programs count on these coming with the API.
#include <hip/texture_types.h>
#ifndef __HIPCC_RTC__
#include <string.h>
#endif
#ifndef __cplusplus
#include <stdbool.h>
#endif

#include <hip/detail/restore_macros.h>
