class Box
  def initialize; @items = [1]; end
  def initialize_copy(from); @items = @items.dup; end
end
b = Box.new
def b.extra; 1; end
c = b.freeze.clone
p c.frozen?, c.extra, b.dup.instance_variable_get(:@items), "s".dup.send(:initialize, "t")
