enum { SHIFT = 1 << 30, REST = -7 % 3 };
static long long big = 0x7fffffffffffffffLL / -2 + (1ULL << 63 >> 62);
static int cast = (int)2.9e3 + (char)300 + !0 + ~0U / 3;
static char sized[sizeof(long) * 2 - (1 && 2)];
int main(void) { return SHIFT % REST + big + cast + sizeof sized; }
