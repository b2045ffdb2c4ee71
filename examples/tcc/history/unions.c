union cell { char bytes[8]; double d; struct { int lo, hi; } half; void (*call)(void); };
union cell cells[2] = { "seven..", { .half.hi = 1 } };
volatile union cell *shared = cells;
int main(void) { union cell c = *shared; c.d += 1; shared[1] = c; return 1[c.bytes]; }
