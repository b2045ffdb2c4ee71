total = 0
for a, b in [[1, 2], [3, 4]] do total += a * b end
begin total -= 5 end until total < 5
1.step(7, 3) { |i| next unless i > 1; total += i }
value = while total > 0 do break total end
p total, value, (not total), (total > 1 and nil or 2)
