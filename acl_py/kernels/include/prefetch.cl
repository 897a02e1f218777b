// A hint that an address will be used soon, where the compiler has one. It need not be valid.

#if PTX
#define PREFETCH(address) asm volatile("prefetch.global.L2 [%0];" : : "l"(address))
#elif defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__)) && !SIMULATOR
#define PREFETCH(address) __builtin_prefetch((const void *)(size_t)(address))
#else
#define PREFETCH(address)
#endif
