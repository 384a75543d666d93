// A name under which programs include this part of HIP.
#pragma once

#include <hip/hip_runtime.h>
