// A name under which programs include this part of HIP.
#pragma once

#include <hip/detail/host_defines.h>
#ifdef __HIP__
#include <hip/detail/device/traits.h>
#endif
