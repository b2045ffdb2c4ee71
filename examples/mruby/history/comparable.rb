class Version
  include Comparable
  attr_reader :n
  def initialize(n) @n = n end
  def <=>(other) n <=> other.n end
end
low, high = Version.new(1), Version.new(3)
p low.clamp(low, high).n, [high, low].minmax.size, low.between?(low, high)
