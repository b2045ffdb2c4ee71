class Cell
  attr_accessor :v
  def [](*i) v end
  def []=(*i) self.v = i.last end
  def -@; self; end
end
c = Cell.new
c.v ||= 1
c[0, 1] += 2
c&.v &&= c[*[1]] << 1
p((-c).v)
