inner = Fiber.new { |a| b = Fiber.yield(a + 1); b * 2 }
outer = Fiber.new do
  Fiber.yield inner.resume(1)
  [1].each { |v| Fiber.yield inner.resume(v), Fiber.current }
end
p outer.resume, outer.resume.size, inner.alive?
