p (1..10).first(4), ("a"..."e").to_a, (1..).first(2), (..5).end
p (1.0..2.5).include?(2), Range.new(1, 4, true).last(2), (1..3).size, (3..1).max
p "abcdef"[1..-2], [1, 2, 3][-2..], (1..2).dup.hash == (1..2).hash
