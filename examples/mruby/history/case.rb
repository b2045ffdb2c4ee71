def kind(x)
  case x
  when Integer, Float then :number
  when *[:a, :b], nil then :listed
  when ->(v) { v == "s" } then :lambda
  else case when x then :truthy end
  end
end
p kind(1), kind(:b), kind("s"), kind([])
