class Greeter
  define_method(:hello) { |who = "you"| "hello #{who}" }
end
m = Greeter.new.method(:hello)
u = m.unbind
p m.call, m.owner, m.parameters, u.bind(Greeter.new)["me"], m.super_method
p %w[a].map(&m), 1.method(:+).to_proc.call(2), (m >> :size.to_proc).call
