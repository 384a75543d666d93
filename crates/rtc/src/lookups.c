// Preloaded into the compiler that hipRTC runs. It logs each path that the compiler looks up, also in vain, which no
// option of clang's reports. lookups.rs reads the log.
//
// An entry is a letter, a path and a zero. The system calls are made directly, since the C library's names for them
// differ between its versions.
#include <errno.h>
#include <linux/fcntl.h>
#include <linux/time.h>
#include <linux/uio.h>
#include <stddef.h>
#include <sys/syscall.h>

// The C library's headers would also declare the functions below, some under other names.
long syscall(long number, ...);
char* getenv(const char* name);
size_t strlen(const char* text);
void* fdopendir(int descriptor);
void _exit(int status);

enum { FOUND = '+', MISSING = '-', LISTED = 'l', CLOCK = 'c' };

static void note(char kind, const char* path) {
  static long log = -1;
  const int error = errno;
  if (log < 0) log = syscall(SYS_openat, AT_FDCWD, getenv("HIPZE_LOOKUP_LOG"), O_WRONLY | O_APPEND | O_CLOEXEC);
  const struct iovec entry[] = {{&kind, 1}, {(void*)path, strlen(path) + 1}};
  // A log with a gap would let stale code pass.
  if (syscall(SYS_writev, log, entry, 2) != (long)(1 + entry[1].iov_len)) _exit(1);
  errno = error;
}

static int noted(const char* path, long result) {
  note(result < 0 ? MISSING : FOUND, path);
  return result;
}

int open(const char* path, int flags, int mode) {
  const long result = syscall(SYS_openat, AT_FDCWD, path, flags, mode);
  return (flags & O_ACCMODE) == O_RDONLY ? noted(path, result) : result;
}

int stat(const char* path, void* status) { return noted(path, syscall(SYS_stat, path, status)); }
int lstat(const char* path, void* status) { return noted(path, syscall(SYS_lstat, path, status)); }
int access(const char* path, int mode) { return noted(path, syscall(SYS_access, path, mode)); }
int __xstat(int version, const char* path, void* status) { return (void)version, stat(path, status); }
int __lxstat(int version, const char* path, void* status) { return (void)version, lstat(path, status); }

#define WITH_64(name) __typeof__(name) name##64 __attribute__((alias(#name)));
WITH_64(open) WITH_64(stat) WITH_64(lstat) WITH_64(__xstat) WITH_64(__lxstat)

void* opendir(const char* path) {
  const int descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC, 0);
  return descriptor < 0 ? NULL : (note(LISTED, path), fdopendir(descriptor));
}

// Clang asks for `__DATE__` and `__TIME__`.
long time(long* result) {
  struct timespec now;
  syscall(SYS_clock_gettime, CLOCK_REALTIME, &now);
  note(CLOCK, "");
  return result ? *result = now.tv_sec : now.tv_sec;
}
