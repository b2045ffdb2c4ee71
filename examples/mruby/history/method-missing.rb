class Ghost < BasicObject
  def method_missing(name, *args, &block) name == :boo ? args : super end
  def respond_to_missing?(name, all) true end
end
g = Ghost.new
p g.boo(1, k: 2), g.__send__(:boo), nil&.boo
begin; g.other; rescue NoMethodError => e; p e.name, e.args; end
