def find
  [1, 2].each { |v| begin; return v, 0 if v > 1; ensure; p v; end }
end
r = loop { 3.times { |i| raise StopIteration if i == 1 } }
s = [1, 2].each { |v| break v, r }
t = lambda { begin; next 1; ensure; find; end }.call
p r, s, t
