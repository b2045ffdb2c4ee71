class Lamp
  def on; :lit; end
  alias shine on
  alias_method :glow, :shine
  undef on
  remove_method :shine
end
p Lamp.new.glow, Lamp.new.respond_to?(:on), Lamp.instance_methods(false)
