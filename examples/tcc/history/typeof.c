const int base[2] = { 1, 2 };
typeof(base) copy = { 3, 4 };
typeof(typeof(char *)[2]) names;
typedef unsigned byte __attribute__((mode(QI)));
typeof(int (void)) main;
int main(void) { __typeof__(&base[0]) p = copy; typeof(*p + 1.0) d = (byte)*p; return d; }
