// Without this file, the compiler would take that of an installed ROCm, and mix it with ours.
#pragma once

#error "hipze has no tracing interface; use `hipze run --trace`"
