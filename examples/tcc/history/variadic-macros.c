int printf(const char *, ...);
#define LOG(format, ...) printf(format, ##__VA_ARGS__)
#define NAMED(args...) LOG(#args, args)
#define THIRD(a, b, c, ...) c
#define COUNT(...) THIRD(__VA_ARGS__, 2, 1, 0)
#define EMPTY()
int main(void) { LOG("none" EMPTY()); return NAMED(1, (2, 3)) + COUNT(x, y); }
