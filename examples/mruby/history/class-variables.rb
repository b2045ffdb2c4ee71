class Base
  @@count = 0
  @own = [1]
  def self.inherited(sub); @@count += 1; end
  class << self; attr_accessor :own; end
end
Sub = Class.new(Base) { def initialize; @v = 1; end }
p Base.class_variable_get(:@@count), Sub.own, Sub.allocate, Sub.superclass
