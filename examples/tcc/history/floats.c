long double third = 1.0L / 3;
float tiny = 0x1.8p-140f, huge = 1e38f * 10;
double convert(unsigned long long u, long double x)
{
	_Bool b = x;
	x *= -(float)u;
	return x != x ? -0.0 : b + (unsigned long long)x + x++;
}
