// Rust's standard library calls these, and the C library that `ci/web` falls back on lacks them. No thread ever starts.
#include <errno.h>

int pthread_attr_init(void *attributes) { return 0; }
int pthread_attr_destroy(void *attributes) { return 0; }
int pthread_attr_setstacksize(void *attributes, unsigned long bytes) { return 0; }
int pthread_create(void *thread, void *attributes, void *start, void *argument) { return ENOTSUP; }
int pthread_detach(void *thread) { return ESRCH; }
int pthread_join(void *thread, void *result) { return ESRCH; }
