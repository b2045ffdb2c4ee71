#pragma pack(push, 1)
struct tight { char c; long l; short s : 9; };
#pragma pack(pop)
#define N 1
#pragma push_macro("N")
#undef N
#define N 2
#pragma pop_macro("N")
#pragma comment(lib, "m")
int size = sizeof(struct tight) * N;
