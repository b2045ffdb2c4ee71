typedef int wchar_t;
wchar_t wide[] = L"wide \u00e9" "\x7fff" L"\0end";
char exact[3] = "abc", rows[2][4] = { "\1\12\e", { "\xff" } };
int main(void) { wchar_t local[8] = L"\U0001F600"; return L'\377' + 'ab' + local[0] + "xyz"[1]; }
