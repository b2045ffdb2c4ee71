p 7.divmod(-2), -7 % 3, 2**10, 1 << 40, -1 >> 70, 9.div(2), 0x7fffffff * 3
p 1e308 * 10, (0.0 / 0).nan?, 12.5.floor(-1), 3.7.to_i, Math.sqrt(2).ceil(3)
p Rational(1, 3) + 2r, Complex(1, 2) / 3i, Rational(7, 2) <=> 3.5
