// For `ci/cross` only: gives an older Wine the source of random bytes that Windows 10 has.

unsigned char SystemFunction036(void *bytes, unsigned long length);

__declspec(dllexport) int ProcessPrng(void *bytes, unsigned long long length) {
  return SystemFunction036(bytes, length);
}
