// The dynamic linker's auditor for `hipze run`. It makes every lookup of a HIP library go through LD_LIBRARY_PATH,
// also one by absolute path or through a program's RPATH. It uses no C library, as that would be loaded a second time.
#define _GNU_SOURCE
#include <link.h>

// Gives what follows the name of one of hipze's libraries, or null for another file.
static const char* after_name(const char* file) {
  static const char names[][32] = {"libamdhip64.so",  "libhiprtc.so",      "libhsa-runtime64.so", "librccl.so",
                                   "librocm_smi64.so", "libroctracer64.so", "libroctx64.so"};
  for (unsigned index = 0; index < sizeof names / sizeof *names; index++) {
    const char *name = names[index], *at = file;
    while (*name && *name == *at) name++, at++;
    if (!*name) return at;
  }
  return 0;
}

unsigned la_version(unsigned newest) { return newest < LAV_CURRENT ? newest : LAV_CURRENT; }

// Gives the name to try, or null to pass this candidate over.
char* la_objsearch(const char* path, uintptr_t* requester, unsigned source) {
  (void)requester;
  const char* file = path;
  for (const char* at = path; *at; at++)
    if (*at == '/') file = at + 1;
  const char* version = after_name(file);
  if (!version || (source != LA_SER_ORIG && source != LA_SER_RUNPATH)) return (char*)path;
  if (source == LA_SER_RUNPATH) return 0;

  // A full version, such as .6.3.42134, becomes the soname. The linker holds its lock while it uses the result.
  static char soname[32];
  unsigned length = 0;
  for (const char* at = file; *at && (at <= version || *at != '.') && length + 1 < sizeof soname; at++)
    soname[length++] = *at;
  soname[length] = 0;
  return soname;
}
