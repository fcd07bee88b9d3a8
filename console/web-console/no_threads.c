// Rust's standard library calls these, and the C library that `ci/web` falls back on lacks them. No thread ever starts.
#include <errno.h>

int pthread_attr_init(void *attributes) { return 0; }
int pthread_attr_destroy(void *attributes) { return 0; }
int pthread_attr_setstacksize(void *attributes, unsigned long bytes) { return 0; }
int pthread_create(void *thread, void *attributes, void *start, void *argument) { return ENOTSUP; }
int pthread_detach(void *thread) { return ESRCH; }
int pthread_join(void *thread, void *result) { return ESRCH; }

// A thread may be unparked at any time, so a wait can end at once.
int pthread_cond_wait(void *condition, void *mutex) { return 0; }
int pthread_cond_timedwait(void *condition, void *mutex, void *until) { return ETIMEDOUT; }
int pthread_cond_init(void *condition, void *attributes) { return 0; }
int pthread_cond_signal(void *condition) { return 0; }
int pthread_cond_destroy(void *condition) { return 0; }
int pthread_condattr_init(void *attributes) { return 0; }
int pthread_condattr_setclock(void *attributes, void *clock) { return 0; }
int pthread_condattr_destroy(void *attributes) { return 0; }
int pthread_mutex_lock(void *mutex) { return 0; }
int pthread_mutex_unlock(void *mutex) { return 0; }
int pthread_mutex_destroy(void *mutex) { return 0; }
