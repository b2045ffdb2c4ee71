Point = Struct.new(:x, :y) do
  def to_s; "(#{x}, #{y})"; end
end
a = Point.new(1)
a[:y] = a.dup
a[0] += 1
p a.to_a.size, a == a.clone, a.to_h.keys, a.dig(:y, 0), Point.members, a.values_at(0..1).size
