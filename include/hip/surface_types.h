// Another name that programs use for these declarations.
#pragma once

#include <hip/texture_types.h>
