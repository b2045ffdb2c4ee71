add(a, b, c) char a; float b; register *c; { return a + b + *c; }
static count;
double half();
main() { auto x = 1; return add('a', 2.0, &x) + half(3.0) + undeclared(count); }
double half(x) double x; { return x / 2; }
