s = "hello world" * 2
s[0, 5] = "bye"
s.insert(-2, s).setbyte(0, 66)
s.gsub!("o") { |m| m.succ }
p s.tr("a-f", "A-F").squeeze.split(" ", 3), s.rindex("w", -3), s.slice!(2..4)
p s.prepend("<").chomp("d").reverse.partition("l"), s.dump, s.to_sym.size
