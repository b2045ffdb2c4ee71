module Outer
  LIMIT = 3
  module Inner; def self.const_missing(name) name end; end
  Inner::SIZE = LIMIT * 2
end
TOP = Outer::Inner::Unknown
Outer.const_set(:Copy, Outer.dup)
p Outer.constants, Outer.send(:remove_const, :LIMIT), TOP
