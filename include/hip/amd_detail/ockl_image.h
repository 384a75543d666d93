// Without this file, the compiler would take that of an installed ROCm, and mix it with ours.
#pragma once

#error "hipze lacks AMD's image functions; use those for textures and surfaces"
