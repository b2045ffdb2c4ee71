module Loud; def say(*) super.upcase; end; end
module Soft; def self.included(base) base.extend(self) end; def say(w) w end; end
class Speaker
  include Soft
  prepend Loud
  def say(w) [1].map { super(w + "!") }.first end
end
p Speaker.new.say("hi"), Speaker.ancestors.size, Speaker.singleton_class.include?(Soft)
