def each_pair
  yield 1, [2, 3]
  yield [4, [5]]
end
each_pair { |a, (b, *c), d = a; local| p [a, b, c, d] }
p [1, 2].map { _1 * 2 }, %w[a b].each_with_index.map { |s, i| next s * i }
