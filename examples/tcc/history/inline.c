static inline int square(int x) { static int calls; return calls++, x * x; }
inline int cube(int x) { return x * square(x); }
extern int cube(int);
extern inline __attribute__((always_inline)) const char *name(void) { return __func__; }
int (*use)(int) = square;
int main(void) { return cube(2) + *name(); }
