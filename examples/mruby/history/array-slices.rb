a = [1, 2, 3, 4, 5]
a[1, 2] = [7, 8, 9]
a[-2..] = a
a.insert(-3, nil).fill(0, 2, 3)
a.slice!(1...3)
p a.rotate(-2).first(3), (a * 2).values_at(0, 9), a.unshift(*a).shift(2)
