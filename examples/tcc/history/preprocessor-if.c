#define LEVEL 2
#if defined LEVEL && (LEVEL << 1) > 3 || 1 / LEVEL
#line 100 "other.c"
int line = __LINE__ + __COUNTER__;
#elif __has_include(<stddef.h>) ? 'a' : -1u
#error unreachable
#else
#warning odd
#endif
#define HEADER <stddef.h>
#include HEADER
size_t n = sizeof __FILE__;
