#define CAT(a, b) a ## b
#define XCAT(a, b) CAT(a, b)
#define STR(x) #x
#define SELF SELF + CAT(SE, LF)
#define APPLY(f, x) f(x)
int SELF_, XCAT(v, __LINE__) = CAT(0x, 1f) CAT(<, <) CAT(, 1);
char *s = APPLY(STR, SELF) STR("q\n" '\'');
