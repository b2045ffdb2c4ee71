key = Struct.new(:k) { def hash; 1; end; def eql?(o) o.is_a?(self.class) && k == o.k end }
h = Hash.new { |hash, k| hash[k] = hash.size }
20.times { |i| h[key.new(i)] }
h.delete_if { |k, v| v > 2 }
h.shift
p h.rehash.merge({ a: 1, **h }) { |k, a, b| a }.invert.size, h.default_proc.arity
