// Names for moments and ranges, which `hipze run --trace` and `--summary` show. Link with -lroctx64.
#pragma once

#include <stdint.h>

#define ROCTX_VERSION_MAJOR 4
#define ROCTX_VERSION_MINOR 1

#ifdef __cplusplus
extern "C" {
#endif

typedef uint64_t roctx_range_id_t;

uint32_t roctx_version_major(void);
uint32_t roctx_version_minor(void);

void roctxMarkA(const char* name);

// These nest within a thread. Each gives the range's level, from 0; a pop with nothing to end gives -1.
int roctxRangePushA(const char* name);
int roctxRangePop(void);

// These may overlap, and end on another thread.
roctx_range_id_t roctxRangeStartA(const char* name);
void roctxRangeStop(roctx_range_id_t range);

#ifdef __cplusplus
}
#endif

#define roctxMark(name) roctxMarkA(name)
#define roctxRangePush(name) roctxRangePushA(name)
#define roctxRangeStart(name) roctxRangeStartA(name)
