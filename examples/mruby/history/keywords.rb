def draw(x, y = x * 2, *rest, z, color: :red, size:, **extra, &block)
  [x, y, rest, z, color, size, extra, block]
end
def relay(...) draw(...) end
options = { size: 1, depth: 2 }
p draw(1, 2, size: 3), draw(*[1, 2, 3, 4], **options, &:to_s), relay(0, 1, size: 2)
