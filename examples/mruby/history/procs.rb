add = ->(a, b = 2, *c, k: 1) { a + b + k }
counter = proc { n = 0; [-> { n += 1 }, -> { n }] }
up, read = counter.call
up.()
p add.curry[1], add.arity, add.parameters, read.yield, Proc.new { |a,| a }.dup.call([1, 2])
