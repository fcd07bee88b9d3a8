// For `ci/cross` only. Windows lets a program ask an IPv4 socket whether it is only for IPv6, as WebRTC does.
// An older Wine passes the question on to Linux, which refuses it. Preloaded, this answers it.

#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

int getsockopt(int socket, int level, int option, void *value, socklen_t *size) {
  int status = syscall(SYS_getsockopt, socket, level, option, value, size);
  if (status == 0 || level != IPPROTO_IPV6 || option != IPV6_V6ONLY) return status;
  memset(value, 0, *size);
  return 0;
}
