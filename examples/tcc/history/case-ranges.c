int classify(unsigned long long c)
{
	switch (c) {
	case 'a' ... 'z': return 1;
	default: c >>= 1;
	case 0: break;
	case 0xffffffff00000000ULL ... 0xfffffffffffffffeULL: switch ((char)c) case -1: return 2;
	}
	return 0;
}
