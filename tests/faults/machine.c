/* Preloaded into real processes, this makes the machine misbehave while a file in $FAULTS says so.
 * Filling a real disk, setting the real clock or using up inotify would hit every other program. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

/* A fault is a symbolic link, whose target is its value. */
static long fault(const char *name) {
    char path[4096], value[32] = "";
    int saved = errno;
    snprintf(path, sizeof path, "%s/%s", getenv("FAULTS") ?: "", name);
    long found = readlink(path, value, sizeof value - 1) > 0 ? atol(value) : 0;
    errno = saved;
    return found;
}

static int fails(int error) {
    errno = error;
    return -1;
}

static int is_full(int descriptor) {
    struct stat status;
    return fault("full") && !fstat(descriptor, &status) && S_ISREG(status.st_mode);
}

ssize_t write(int descriptor, const void *data, size_t size) {
    return is_full(descriptor) ? fails(ENOSPC) : REAL(write)(descriptor, data, size);
}

ssize_t pwrite64(int descriptor, const void *data, size_t size, off64_t at) {
    return is_full(descriptor) ? fails(ENOSPC) : REAL(pwrite64)(descriptor, data, size, at);
}

int inotify_add_watch(int descriptor, const char *path, unsigned mask) {
    return fault("inotify") ? fails(ENOSPC) : REAL(inotify_add_watch)(descriptor, path, mask);
}

int clock_gettime(clockid_t clock, struct timespec *now) {
    int result = REAL(clock_gettime)(clock, now);
    if (clock == CLOCK_REALTIME) now->tv_sec += fault("clock");
    return result;
}
