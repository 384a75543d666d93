// A name under which programs include this part of HIP.
#pragma once

#include <hip/channel_descriptor.h>
