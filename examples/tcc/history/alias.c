int target(int x) { return x + 1; }
int other(int) __attribute__((alias("target")));
int renamed(int) __asm__("target");
extern int maybe __attribute__((weak));
int main(void) { return other(1) + renamed(2) + (&maybe ? maybe : 0); }
