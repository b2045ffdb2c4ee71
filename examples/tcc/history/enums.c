enum later;
enum later *early;
enum later { LOW = -1, MID, HIGH = 0x100000000, };
struct holder { enum small { A, B = A + 2 } kind : 2; };
int main(void) { enum { MID = MID + 1 } e = MID; struct holder h = { B }; return e + h.kind + sizeof(HIGH); }
