a = [[3, :c], [1, :a], [2, :b]]
a.sort! { |x, y| y[0] <=> x[0] }
p a.transpose, a.flatten(1).uniq, a.to_h, a.assoc(1)
p [1, 2, 3].product([4]), [1, 4, 9].bsearch { |x| x >= 4 }, a.dup.clear.replace(a)
