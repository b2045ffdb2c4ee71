p "%-5s|%+08.3f|%#x|%c|%e" % ["ab", 1.5, 255, 65, 1e10]
p sprintf("%2$s %1$b", -5, :s), format("%<a>d %{b}", a: 1, b: 2), "%*d" % [4, 2]
p "ab".ljust(5, "xy"), 255.to_s(16), "ff".to_i(16), 1.25.round(1)
