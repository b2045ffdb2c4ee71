e = Enumerator.new { |y| y << 1 << 2; y.yield 3, 4 }
p e.next, e.peek, e.rewind.with_index(1).to_a
p (1..9).lazy.select(&:positive?).map { |x| x * x }.first(2)
p [1, 2, 3].each_cons(2).to_a, (1..4).each_slice(3).to_a, e.zip([5]), e.inject { |a, b| a }
