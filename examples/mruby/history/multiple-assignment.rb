a, (b, *c), d = 1, [2, 3, 4], 5
*e, f = *c, a
h = {}
h[:x], @y, $z, * = e
a, b = b, a
g = (i, j = nil)
p a, b, c, d, e, f, g, h
